"""Turn a source file or a command line into something that can be run many times."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from bench.runners import posix
from bench.runners.interface import CannotRun
from bench.runners.languages import BY_SUFFIX, Command, Language
from bench.runners.workspace import Workspace
from bench.wording import clipped
from generators.decoding import decode

MOST_SOURCE_BYTES = 8 * 2**20
_COMPILE_SECONDS = 60
_PASSED_ON = ["PATH", "JAVA_HOME", "LD_LIBRARY_PATH"]  # toolchains need these to be found


@dataclass(frozen=True)
class Build:
    folder: Path  # copied for each runner; the command runs in the copy
    command: Command
    language: Language | None = None
    renamed: dict[str, str] = field(default_factory=dict)  # the source's name here, and the user's
    env: dict[str, str] = field(default_factory=dict)


def clean_environment() -> dict[str, str]:
    locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    return {
        "LC_ALL": locale,
        **{name: os.environ[name] for name in _PASSED_ON if name in os.environ},
    }


def from_command(line: str, workspace: Workspace) -> Build:
    """The command will run in a scratch folder, so words that name files here become full paths."""
    program, *arguments = shlex.split(line)
    found = shutil.which(program)
    if found is None:
        raise CannotRun("unavailable", f"{program} was not found, or may not be run")
    for at, word in enumerate(arguments):
        if os.path.exists(word) and (at == 0 or arguments[at - 1] != "-m"):  # noqa: PTH110
            arguments[at] = str(Path(word).absolute())
    return Build(workspace.folder(), (str(Path(found).absolute()), *arguments))


def from_source(path: Path, workspace: Workspace) -> tuple[Build, Build | None]:
    """The plain build, and a sanitized one if the language and the toolchain can make it."""
    language = BY_SUFFIX.get(path.suffix.lower())
    if language is None:
        known = " ".join(BY_SUFFIX)
        raise CannotRun(
            "unavailable",
            f"its language is unknown: it is none of {known}. Build it yourself and use --command.",
        )
    for tool in language.compile[0], language.run[0]:
        if not tool.startswith("./") and shutil.which(tool) is None:
            way_out = f"install it (on Debian: apt install {language.install})"
            raise CannotRun("unavailable", f"{language.name} needs {tool} on the PATH: {way_out}")

    source = decode(path.read_bytes())
    errors = []
    with ThreadPoolExecutor(1) as beside:
        for dialect in language.dialects:
            flags = (*dialect, *language.sanitize)
            checked = language.sanitize and beside.submit(
                _compile, language, source, path, flags, workspace
            )
            try:
                plain = _compile(language, source, path, dialect, workspace)
            except CannotRun as error:
                errors.append(error)
            else:
                return plain, checked.result() if checked and not checked.exception() else None
    raise errors[0]


def empty_program(language: Language, workspace: Workspace) -> Build:
    return _compile(language, language.empty, Path("empty").absolute(), (), workspace)


def _compile(
    language: Language, source: str, path: Path, flags: Command, workspace: Workspace
) -> Build:
    # A copy in UTF-8 under a plain name is one that every tool accepts.
    folder, name = workspace.folder(), language.stem(source) + language.suffixes[0]
    source = re.sub(r"\A((?:.*\n)?[ \t]*#.*coding[:=][ \t]*)[-\w.]+", r"\1utf-8", source)
    (folder / name).write_text(source, encoding="utf-8")
    values = {"source": name, "origin": str(path.parent), "memory": "{memory}"}
    command = [word.format_map(values) for word in (*language.compile, *flags)]
    with (folder / name).open("rb") as stdin:
        compiler = workspace.spawn(
            command,
            clean_environment(),
            cwd=folder,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
    try:
        said = compiler.communicate(timeout=_COMPILE_SECONDS)[0].decode(errors="replace")
    except subprocess.TimeoutExpired:
        posix.signal_group(compiler.pid, "SIGKILL")
        compiler.communicate()
        raise CannotRun("compile-error", f"compiling took over {_COMPILE_SECONDS} s") from None
    if compiler.returncode:
        said = clipped(said.replace(f"{folder}/", "").replace(name, path.name), lines=14)
        if "No space left on device" in said:
            raise CannotRun("unavailable", "the scratch folder is full. Set TMPDIR to another.")
        raise CannotRun("compile-error", said)

    if "{main}" in language.run:
        values["main"] = _main_class(folder, Path(name).stem)
    program, *arguments = (word.format_map(values) for word in language.run)
    if not program.startswith("./"):
        program = str(Path(shutil.which(program) or program).absolute())
    # A Python program finds its neighbours, but only after the libraries.
    libraries = [entry for entry in sys.path if entry.startswith((sys.base_prefix, sys.prefix))]
    env = (
        {"PYTHONPATH": os.pathsep.join([*libraries, str(path.parent)])}
        if program == sys.executable
        else {}
    )
    return Build(folder, (program, *arguments), language, {name: path.name}, env)


def _main_class(folder: Path, preferred: str) -> str:
    """The compiled class that has a `main` method, whatever its name and package."""
    classes = sorted(folder.rglob("*.class"), key=lambda path: (path.stem != preferred, path))
    for path in classes:
        if b"\x00\x04main" in (code := path.read_bytes()) and b"([Ljava/lang/String;)V" in code:
            return ".".join(path.relative_to(folder).with_suffix("").parts)
    raise CannotRun("compile-error", "no class has a method public static void main(String[])")
