"""Run a compiler on a source, in a scratch folder."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench import system
from bench.formatting import clip
from bench.runners.interface import CannotRun, Fault, unavailable
from bench.runners.retry import retry_if_flaky
from bench.runners.sandbox import refusals
from bench.runners.sandbox.policy import Sandbox, cache_folder, clean_environment
from bench.solvers.solver import as_utf8
from bench.submissions import flags
from bench.submissions.languages import DEPENDENCIES, Command, Language
from generators.decoding import unix_lines

CHILD = Path(__file__).with_name("child")
OWN = "unwrapped"  # a folder in a build
_DESCRIPTION = "compiler.txt"
_COMPILE_SECONDS = 120
_FIRST_ERROR = re.compile(
    r"[Ee]rror(?:\[\w+\]| CS\d+)?: (.*)|\.go:\d+:\d+: (.*)|(undefined reference to .*)"
)
_OUT_OF_RESOURCES = re.compile(
    r"No space left on device|Disk quota exceeded|File size limit exceeded|File too large"
    r"|virtual memory exhausted|out of memory allocating|Cannot allocate memory"
    r"|(?:Killed|Terminated) signal terminated|insufficient memory|failed to map segment"
)


@dataclass(frozen=True)
class CompileUnit:
    language: Language
    text: str
    path: Path  # the user's own file
    copy: Path  # the folder with its snapshot
    wrap: Callable[[str], str] = str  # adds a driver to a text, keeping the numbers of its lines
    neighbours: tuple[str, ...] = ()  # files that must lie beside it, as no flag finds them

    @cached_property
    def name(self) -> str:
        """A plain name, which every tool accepts."""
        return self.language.stem(self.text) + (self.language.saved_as or self.language.suffixes[0])

    def filled(self, words: Iterable[str], **more: str) -> Command:
        values = {"source": self.name, "copy": self.copy, "origin": self.path.parent, **more}
        return tuple(word.format(memory="{memory}", child=CHILD, **values) for word in words)


def require(language: Language, *tools: str) -> None:
    for tool in tools:
        if not tool.startswith("./") and shutil.which(tool) is None:
            way_out = f"install {language.install}"
            raise unavailable(f"{language.name} needs {tool} on the PATH: {way_out}")


def compile(source: CompileUnit, command: Command, sandbox: Sandbox) -> Path:
    """The folder that holds what was built. Raises CannotRun with the compiler's message."""
    return retry_if_flaky(lambda: _compile(source, command, sandbox))


def _compile(source: CompileUnit, command: Command, sandbox: Sandbox) -> Path:
    folder = sandbox.folder()
    for name in source.neighbours:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source.copy / name, folder / name)
    _write(source, folder)
    links = _link_neighbours(source, folder) if source.language.needs_neighbours else []
    status, said = run(source, source.filled(command), folder, sandbox)
    _resolve_dependencies(folder)
    for link in links:
        link.unlink()
    if not status:
        if source.language.variables:
            built_by = f"{_version(source, command[0], sandbox)} with {flags.describe(command)}"
            (folder / _DESCRIPTION).write_bytes(os.fsencode(built_by))
        return folder
    said = said.replace(f"{folder}{os.sep}", "").replace(str(source.copy), str(source.path.parent))
    said = said.replace(f"{OWN}/{source.name}", source.name).replace(source.name, source.path.name)
    said = re.sub(r"import java\.io\.\*; .*stream\.\*; (.*)\n *\^", r"\1", said)  # the driver's own
    if status < 0 or _OUT_OF_RESOURCES.search(said):
        why = (
            f"the machine stopped {command[0]}. Check `ulimit -a`, and the free space in "
            "the temporary folder.\n"
            f"{clip(said or f'It {system.describe_exit(status)[1]}.', lines=6)}"
        )
        raise CannotRun(Fault("unavailable", why, outside_cause=system.killed_from_outside(status)))
    error = _FIRST_ERROR.search(said)
    cause = error[error.lastindex or 0] if error else ""
    fault = Fault("compile-error", clip(said, lines=14), cause=cause)
    raise CannotRun(refusals.excuse(fault, sandbox))


def description(folder: Path) -> str:
    """The compiler and the flags of the build in this folder, if the user can choose them."""
    file = folder / _DESCRIPTION
    return os.fsdecode(file.read_bytes()) if file.exists() else ""


def newer_compiler(source: CompileUnit, sandbox: Sandbox) -> str:
    """What to install, if this compiler may be too old for the source."""
    outdated = source.language.outdated
    if outdated is None or not outdated.matters(source.text):
        return ""
    said = run(source, (source.language.compile[0], "-version"), sandbox.root, sandbox)[1]
    return outdated.newer if re.search(outdated.version, said) else ""


def _version(source: CompileUnit, compiler: str, sandbox: Sandbox) -> str:
    def ask() -> str:
        said = run(source, (compiler, "--version"), sandbox.root, sandbox)[1]
        return re.sub(r" \(.*?\)", "", said.partition("\n")[0]) or compiler

    return sandbox.workspace.shared(("version", compiler), ask)


def dependencies(folder: Path) -> set[Path]:
    """The files that the compiler read for the build in this folder, if it listed them."""
    with suppress(OSError):
        return set(map(Path, os.fsdecode((folder / DEPENDENCIES).read_bytes()).split("\n")))
    return set()


def _resolve_dependencies(folder: Path) -> None:
    """Rewrite the compiler's rule for make as one whole path a line."""
    with suppress(OSError):
        rule = os.fsdecode((folder / DEPENDENCIES).read_bytes())
        names = (re.sub(r"\\(?=[ #])", "", n) for n in re.findall(r"(?:\\ |\S)+", rule))
        paths = (str((folder / name).resolve()) for name in names)
        (folder / DEPENDENCIES).write_bytes(os.fsencode("\n".join(paths)))


def _link_neighbours(source: CompileUnit, folder: Path) -> list[Path]:
    links = []
    with suppress(OSError):
        for path in source.path.parent.iterdir():
            if (
                path.name not in (system.EXECUTABLE, DEPENDENCIES)
                and not (folder / path.name).exists()
            ):
                system.link(folder / path.name, path)
                links.append(folder / path.name)
    return links


def _write(source: CompileUnit, folder: Path) -> None:
    """gcc quotes a line by its number, so a driver's `#line` must name a file with no driver."""
    whole, marker = source.wrap(source.text), "\n#line 1\n"
    if marker in whole:
        whole = whole.replace(marker, f'\n#line 1 "{OWN}/{source.name}"\n', 1)
        (folder / OWN).mkdir()
        (folder / OWN / source.name).write_bytes(as_utf8(source.text))
    (folder / source.name).write_bytes(as_utf8(whole))
    for name in source.language.project:
        shutil.copy(CHILD / name, folder)


def run(source: CompileUnit, command: Command, folder: Path, sandbox: Sandbox) -> tuple[int, str]:
    """A tool's exit status and all that it said. It gets the user's own text as its input."""
    cache = cache_folder("compilers") or sandbox.root
    for marker in source.language.cache_markers:
        (cache / marker).parent.mkdir(parents=True, exist_ok=True)
        (cache / marker).touch()
    env = clean_environment() | sandbox.tools_environment()
    env |= {name: value.format(cache=cache) for name, value in source.language.env.items()}
    env |= {"XDG_CACHE_HOME": str(cache)} if sandbox.isolated else {}
    tool = sandbox.spawn(
        command,
        env,
        sandbox.rules(write=[cache, folder], read=source.language.named, look=[source.path.parent]),
        cwd=folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        said = tool.communicate(as_utf8(source.text), timeout=_COMPILE_SECONDS)[0]
    except subprocess.TimeoutExpired:
        system.kill(tool.pid)
        tool.communicate()
        return 1, f"error: compiling took over {_COMPILE_SECONDS} s"
    return tool.returncode, unix_lines(said.decode(errors="replace"))
