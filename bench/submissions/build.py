"""Turn a source file or a command line into something that can be run many times."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from bench import system
from bench.runners.interface import CannotRun, Fault, unavailable
from bench.runners.sandbox import refusals
from bench.runners.sandbox.policy import Sandbox
from bench.solvers.solver import Solver
from bench.submissions import drivers, flags, toolchain
from bench.submissions.code import bare
from bench.submissions.languages import BY_SUFFIX, Command, Dialect, Language, Runtime, installed
from bench.submissions.toolchain import CompileUnit

_UNKNOWN_RUNTIME = Runtime(judge_seconds=1, more_seconds=1, more_megabytes=256, cost=10)
_SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:alloc_dealloc_mismatch=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


@dataclass(frozen=True)
class Build:
    folder: Path  # copied for each runner; the command runs in the copy
    command: Command
    source: CompileUnit | None = None
    dialect: Dialect = field(default_factory=Dialect)
    main: str = ""  # the class that Java starts
    env: dict[str, str] = field(default_factory=dict)

    @property
    def runtime(self) -> Runtime:
        return self.source.language.runtime if self.source else _UNKNOWN_RUNTIME


def tools(solver: Solver) -> Command:
    """The programs that build and run it."""
    if solver.kind == "command":
        return tuple(flags.all_words(solver.target))
    if solver.kind not in ("program", "compiled"):
        return ()
    language = _language(solver)
    commands = language.compile, language.library, language.run
    return tuple(word for command in commands for word in command[:1] if not word.startswith("./"))


def named_in_flags(solver: Solver) -> tuple[Path, ...]:
    """The files and folders that the user's flags name, such as a library to link to."""
    return _language(solver).named if solver.kind in ("program", "compiled") else ()


def from_command(line: str, sandbox: Sandbox) -> Build:
    """The command will run in a scratch folder, so words that name files here become full paths."""
    program, *arguments = system.split(line)
    found = shutil.which(program)
    if found is None:
        raise unavailable(f"{program} was not found, or may not be run")
    for at, word in enumerate(arguments):
        if os.path.exists(word) and (at == 0 or arguments[at - 1] != "-m"):  # noqa: PTH110
            arguments[at] = str(Path(word).absolute())
    command = (str(Path(found).absolute()), *arguments)
    return Build(sandbox.folder(), command, env=sandbox.tools_environment())


def from_source(solver: Solver, copy: Path, sandbox: Sandbox) -> tuple[Build, Build | None]:
    """The plain build, and a sanitized one if the language and the toolchain can make it."""
    source = _source(solver, copy)
    language = source.language
    toolchain.require(language, language.compile[0], language.run[0])
    dialects = language.dialects
    if solver.driven:
        source = replace(source, wrap=lambda text: drivers.for_site(language, solver, text))
        dialects += language.site_dialects
    errors: list[CannotRun] = []
    with ThreadPoolExecutor(1) as beside:
        # The first dialect nearly always compiles, so both of its builds start at once.
        first = beside.submit(_sanitized, source, dialects[0], sandbox)
        for dialect in dialects:
            try:
                program = _program(source, dialect, sandbox)
            except CannotRun as error:
                errors.append(error)
                continue
            sanitized = _sanitized(source, dialect, sandbox) if errors else first.result()
            return program, sanitized
    if solver.driven and (fault := drivers.explain_fault(errors[0].fault)).verdict == "unavailable":
        raise CannotRun(fault)
    for stopped in (error for error in errors if error.fault.cause == refusals.CAUSE):
        raise stopped
    raise _after_control(errors[0], source, sandbox)


def library(solver: Solver, copy: Path, sandbox: Sandbox) -> Path:
    """A shared library that exports the solver's function."""
    source, function = _source(solver, copy), solver.function or ""
    language = source.language
    toolchain.require(language, language.library[0])
    if not re.search(rf"\b{re.escape(function)}\s*\(", bare(source.text)):
        raise unavailable(f"it has no function called {function}")
    source = replace(source, wrap=lambda text: drivers.for_library(language, function, text))
    try:
        return toolchain.compile(source, language.library, sandbox) / system.EXECUTABLE
    except CannotRun as error:
        raise error if solver.is_edited else _after_control(error, source, sandbox) from None


def warm_server(used: Build, sandbox: Sandbox) -> Command:
    """The command that starts it, or nothing if the language has none."""
    source, folder = used.source, Path()
    if source is None:
        return ()
    if command := source.filled(source.language.build_warm):
        built = sandbox.workspace.shared_folder(
            command, lambda empty: toolchain.run(source, command, empty, sandbox)
        )
        with sandbox.workspace.held_open():
            folder = sandbox.root / built.name
            if not folder.exists():
                shutil.copytree(built, folder)
    return source.filled(source.language.warm, main=used.main, server=str(folder))


def empty_program(like: CompileUnit, sandbox: Sandbox) -> Build:
    source = CompileUnit(like.language, like.language.empty, Path("empty").absolute(), like.copy)
    return _program(source, like.language.dialects[0], sandbox)


def _source(solver: Solver, copy: Path) -> CompileUnit:
    assert solver.snapshot
    path, language = solver.snapshot.path, _language(solver)
    source = CompileUnit(language, solver.snapshot.text, path, copy, language.translate)
    others = (name for name in solver.snapshot.texts if name != path.name and ".." not in name)
    beside = (
        n for n in others if n.endswith((".js", ".json")) or (n.endswith(".rs") and "/" not in n)
    )
    return replace(source, neighbours=tuple(beside))


def _language(solver: Solver) -> Language:
    assert solver.snapshot
    language = installed(BY_SUFFIX[solver.snapshot.suffix])
    return flags.apply(language, flags.parse("--cflags", solver.cflags))


def _after_control(error: CannotRun, source: CompileUnit, sandbox: Sandbox) -> CannotRun:
    """A compile error is the program's only if the toolchain can build an empty program."""
    try:
        empty_program(source, sandbox)
    except CannotRun as control:
        tool = source.language.compile[0]
        return unavailable(f"{tool} cannot build even an empty program here:\n{control}")
    if newer := toolchain.newer_compiler(source, sandbox):
        why = f"{source.language.compile[0]} refuses it, but may be too old for it"
        return unavailable(f"{why}. Install {newer}.\n{error}")
    return error


def _sanitized(source: CompileUnit, dialect: Dialect, sandbox: Sandbox) -> Build | None:
    for checks in source.language.sanitize:
        with suppress(CannotRun):
            checked = Dialect((*dialect.flags, *checks))
            return replace(_program(source, checked, sandbox), env=_SANITIZER_OPTIONS)
    return None


def _program(source: CompileUnit, dialect: Dialect, sandbox: Sandbox) -> Build:
    language = source.language
    folder = toolchain.compile(source, (*language.compile, *dialect.flags), sandbox)
    main = _main_class(folder, Path(source.name).stem) if "{main}" in language.run else ""
    program, *arguments = source.filled(language.run, main=main)
    if not program.startswith("./"):
        program = str(Path(shutil.which(program) or program).absolute())
    env = _environment(source, sandbox)
    return Build(folder, (program, *arguments), source, dialect, main, env)


def _environment(source: CompileUnit, sandbox: Sandbox) -> dict[str, str]:
    if source.language.run[0].startswith("./"):
        return {}
    if source.language.run[0] != sys.executable:
        return sandbox.tools_environment()
    # A Python program finds its neighbours, but only after the libraries.
    libraries = [entry for entry in sys.path if entry.startswith((sys.base_prefix, sys.prefix))]
    origin = [str(source.path.parent)] if sandbox.can_read(source.path.parent) else []
    folders = os.pathsep.join([*libraries, str(source.copy), *origin])
    return {
        "PYTHONPATH": folders,
        "LADDERBENCH_SOURCE": "" if source.wrap is str else source.path.name,
    }


def _main_class(folder: Path, preferred: str) -> str:
    """The compiled class that has a `main` method, whatever its name and package."""
    classes = sorted(
        folder.rglob("*.class"),
        key=lambda path: (path.stem != drivers.JAVA_CLASS, path.stem != preferred, path),
    )
    for signature, path in product([b"([Ljava/lang/String;)V", b"()V"], classes):  # as of JDK 25
        if b"\x00\x04main" in (code := path.read_bytes()) and signature in code:
            return ".".join(path.relative_to(folder).with_suffix("").parts)
    detail = "no class has a method public static void main(String[])"
    raise CannotRun(Fault("compile-error", detail, cause="no main method"))
