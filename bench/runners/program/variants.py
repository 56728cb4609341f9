"""Build many edits of a program at once, since starting a compiler for each would take too long.

Each function returns, for each text, the command that runs it, or None if it does not compile.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from bench.runners.process.workspace import Workspace
from bench.runners.program import toolchain
from bench.runners.program.build import Build
from bench.runners.program.code import bare, closing_brace
from bench.runners.program.languages import Command
from bench.runners.program.toolchain import Source
from bench.runners.solver import as_utf8

_INCLUDE = re.compile(r"^[ \t]*#[ \t]*include.*", re.M)
_PRAGMA = re.compile(r"^[ \t]*#[ \t]*pragma.*", re.M)
_MAIN = re.compile(r"\bmain\s*\([^()]*\)\s*\{")
_C_WORDS = re.compile(
    r"auto|bool|char|const|double|enum|extern|false|float|inline|int|long|short|signed|static"
    r"|struct|true|typedef|union|unsigned|void|volatile|FILE|NULL|sizeof|\w+_(?:t|MAX|MIN)|_\w+"
)
_DISPATCH = """
#line 1 "dispatch"
typedef int (*ladderbench_main)(int, char **);
static ladderbench_main ladderbench_mains[] = {%s};
int main(int count, char **words) { return ladderbench_mains[atoi(words[1])](1, words); }
"""


def for_a_server(source: Source, texts: Sequence[str], space: Workspace) -> list[Command | None]:
    """A warm server compiles a file when it is first asked to run it."""
    root, commands = space.folder(), []
    for number, text in enumerate(texts):
        (root / str(number)).mkdir()
        path = root / str(number) / source.name
        path.write_bytes(as_utf8(source.wrap(text)))
        commands.append((str(path),))
    return list(commands)


def precompiled_headers(build: Build, workspace: Workspace) -> Path:
    """A header that includes all that the program does. The compiler finds its compiled form."""
    assert build.source
    header = workspace.folder() / "includes.h"
    includes = _INCLUDE.findall(build.source.wrap(build.source.text))
    header.write_bytes(as_utf8("\n".join([*includes, "#include <stdlib.h>", ""])))
    toolchain.run(build.source, _command(build, header.name, "-c"), header.parent, workspace)
    return header


def in_one_program(
    build: Build, header: Path, texts: Sequence[str], workspace: Workspace
) -> list[Command | None]:
    """C or C++: all the texts in one executable, whose argument picks the `main` to call."""
    source, folder = build.source, workspace.folder()
    assert source
    isolated = _in_a_namespace if source.language.name == "C++" else _with_names_of_its_own
    parts = {
        number: isolated(_body(source.wrap(text), number), number)
        for number, text in enumerate(texts)
    }
    while parts:
        mains = ", ".join(f"(ladderbench_main) {main}" for _, main in parts.values())
        whole = "".join(text for text, _ in parts.values()) + _DISPATCH % mains
        (folder / source.name).write_bytes(as_utf8(whole))
        command = _command(build, source.name, "-include", str(header))
        status, said = toolchain.run(source, command, folder, workspace)
        if not status:
            break
        broken = re.findall(r"^variant(\d+):[\d:]+ +(?:error|required from)", said, re.M)
        sound = {number: part for number, part in parts.items() if str(number) not in broken}
        parts = sound if len(sound) < len(parts) else {}
    places = {number: str(place) for place, number in enumerate(parts)}
    return [(str(folder / "a.out"), places[n]) if n in places else None for n in range(len(texts))]


def _command(build: Build, name: str, *more: str) -> Command:
    assert build.source
    words = (name if word == "{source}" else word for word in build.source.language.compile)
    return (*build.source.filled([*words, *build.dialect.flags]), "-O0", "-pipe", *more)


def _body(text: str, number: int) -> str:
    """The text without its includes, with a `main` that returns, and with its macros undone."""
    text = _PRAGMA.sub("", _INCLUDE.sub("", text))
    code = bare(text)
    for main in reversed(list(_MAIN.finditer(code))):
        if not code[: main.start()].rstrip().endswith("void"):
            end = closing_brace(code, main.end() - 1)
            text = f"{text[:end]} return 0; {text[end:]}"
    macros = re.findall(r"#\s*define\s+(\w+)", code)
    return f'\n#line 1 "variant{number}"\n{text}\n' + "".join(f"#undef {m}\n" for m in macros)


def _in_a_namespace(body: str, number: int) -> tuple[str, str]:
    return f"namespace variant{number} {{{body}}}\n", f"variant{number}::main"


def _with_names_of_its_own(body: str, number: int) -> tuple[str, str]:
    """C has no namespaces, so each name outside all brackets is given a suffix by a macro."""
    code = bare(body)
    macros = set(re.findall(r"#\s*define\s+(\w+)", code))
    code = re.sub(r"(\benum\b[\w\s]*)\{([^}]*)\}", r"\1 \2 ", re.sub(r"(?m)^\s*#.*", "", code))
    names, depth = set(), 0
    for token in re.findall(r"\b[A-Za-z_]\w*|[][(){}]", code):
        if token in "([{":
            depth += 1
        elif token in ")]}":
            depth -= 1
        elif not depth and token not in macros and not _C_WORDS.fullmatch(token):
            names.add(token)
    before = "".join(f"\n#define {name} {name}_variant{number}" for name in sorted(names))
    return before + body + "".join(f"#undef {name}\n" for name in names), f"main_variant{number}"
