"""From what the user typed to solvers with distinct names."""

import os
import pkgutil
import shlex
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import impls
from bench.errors import InputError, suggestion
from bench.runners import folders, pyfile
from bench.runners.build import MOST_SOURCE_BYTES
from bench.runners.interface import Solver
from bench.runners.languages import BY_SUFFIX
from bench.wording import one_line

ENTRY_POINTS = "ladderbench.solvers"
_IMPLS = Path(impls.__file__).parent
_SHELL_WORDS = {"|", "||", "&&", ";", "<", ">", "2>"}


def registered(note: Callable[[str], None]) -> dict[str, Solver]:
    """Built-ins, known mistakes and plug-ins, by name. None is imported."""
    found = {}
    for prefix, folder in ("", _IMPLS), ("wrong.", _IMPLS / "wrong"):
        for module in pkgutil.iter_modules([str(folder)]):
            if not module.ispkg and not module.name.startswith("_"):
                name = prefix + module.name
                found[name] = Solver(name, "built-in", f"impls.{name}", "a built-in solver")
    try:
        entries = list(metadata.entry_points(group=ENTRY_POINTS))
    except Exception as error:  # any installed package can have damaged metadata
        note(f"plug-ins are left out, as an installed package's entry points are damaged: {error}")
        entries = []
    for entry in entries:
        target, _, function = (part.strip() for part in entry.value.partition(":"))
        name = one_line(entry.name)
        name = f"{target}.{name}" if name in found or name == "all" else name
        found[name] = Solver(
            name, "plug-in", target, f"a plug-in ({entry.value})", function or None
        )
    return found


def description(solver: Solver) -> str:
    if solver.kind != "built-in":
        return solver.taken_as
    return pyfile.description(_IMPLS.joinpath(*solver.name.split(".")).with_suffix(".py"))


def resolve(
    words: Iterable[str], commands: Iterable[str], note: Callable[[str], None]
) -> list[Solver]:
    known = registered(note)
    solvers = [solver for word in words for solver in _find(word, known, note)]
    return _distinct([*solvers, *map(_command, commands)])


def with_baseline(solvers: list[Solver], word: str) -> tuple[list[Solver], str]:
    """The solvers with the baseline among them, and the name that it has there."""
    known = registered(lambda _: None)
    found = [solver for solver in solvers if solver.name == word and word not in known]
    found = found or _find(word, known, lambda _: None)
    if len(found) > 1:
        raise InputError(f"--baseline takes one solver, and {word} is {len(found)}")
    solvers = _distinct([*solvers, *found])
    key = found[0].target, found[0].function
    return solvers, next(s.name for s in solvers if (s.target, s.function) == key)


def _distinct(solvers: list[Solver]) -> list[Solver]:
    """Drop repeats, and lengthen the names of files until each is unlike the others."""
    unique: dict[tuple[str, str | None], Solver] = {}
    for solver in solvers:
        key = solver.target, solver.function
        if key not in unique or solver.named > unique[key].named:
            unique[key] = solver
    solvers = list(unique.values())
    for parts in range(1, 64):
        uses = Counter(solver.name for solver in solvers)
        solvers = [_lengthened(s, parts) if uses[s.name] > 1 else s for s in solvers]
    return solvers


def _lengthened(solver: Solver, parts: int) -> Solver:
    if solver.kind == "command":
        return replace(solver, name=one_line(solver.target) + " (command)" * (parts > 1))
    if solver.kind in ("file", "program"):
        tail = "/".join(Path(solver.target).parts[-parts:])
        return replace(
            solver, name=one_line(tail + (f":{solver.function}" if solver.function else ""))
        )
    return solver


def _find(word: str, known: dict[str, Solver], note: Callable[[str], None]) -> list[Solver]:
    if word == "all":
        return [
            replace(s, named=False) for name, s in known.items() if not name.startswith("wrong.")
        ]
    if word in known:
        return [known[word]]
    if os.path.isdir(word):  # noqa: PTH112 (Path raises on a name that is too long)
        return _folder(Path(word), note)
    if os.path.exists(word):  # noqa: PTH110
        return [_file(word)]
    file, _, function = word.rpartition(":")
    if file.endswith(".py") and function:
        return [_file(file, function)]
    if Path(word).suffix.lower() in BY_SUFFIX or os.sep in word:
        return [_file(word)]
    nearby = [path.name for path in Path().glob("*.*") if path.suffix in BY_SUFFIX]
    hint = suggestion(word, [*known, *nearby]) or " `ladderbench list` shows them."
    raise InputError(f"no solver or file is called {word!r}.{hint}")


def _folder(folder: Path, note: Callable[[str], None]) -> list[Solver]:
    solvers = []
    for path in folders.submissions(folder, note):
        solver = _file(str(path))
        # A sub-folder's name is likely to be its author's, so it stays in the solver's name.
        name = one_line(str(path.relative_to(folder))) if path.parent != folder else solver.name
        solvers.append(replace(solver, name=name, named=path.suffix.lower() in BY_SUFFIX))
    return solvers


def _file(word: str, function: str | None = None) -> Solver:
    path = Path(os.path.abspath(word))  # noqa: PTH100 (a link keeps its own name)
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{word}: is not a regular file")
        with path.open("rb"):
            if path.stat().st_size > MOST_SOURCE_BYTES:
                raise InputError(
                    f"{word}: is over {MOST_SOURCE_BYTES >> 20} MB, so is no source file"
                )
    except OSError as error:
        raise InputError(f"{word}: cannot be read: {error.strerror}") from None

    name, target = one_line(path.stem), str(path)
    if function:
        taken_as = f"the function {one_line(function)}(board)"
        return Solver(
            one_line(f"{name}:{function}"), "file", target, taken_as, function, f"{word}:{function}"
        )
    language = BY_SUFFIX.get(path.suffix.lower())
    taken_as = f"a {language.name} program" if language else "a file"
    if path.suffix.lower() == ".py":
        reason = pyfile.why_a_program(path)
        if reason is None:
            return Solver(name, "file", target, "a module solver", source=word)
        taken_as += f" ({reason})"
    return Solver(name, "program", target, taken_as, source=word)


def _command(line: str) -> Solver:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"--command {line!r}: {error}") from None
    if not words:
        raise InputError("--command is empty")
    if _SHELL_WORDS.intersection(words):
        raise InputError(f"--command runs no shell. For one, use: sh -c {shlex.quote(line)}")
    files = [word for word in words if os.path.isfile(word)]  # noqa: PTH113
    name = Path(files[-1] if files else words[0]).name
    return Solver(one_line(name), "command", line, "a command", source=line)
