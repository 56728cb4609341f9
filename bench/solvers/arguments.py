"""Turn what the user passed, whether names, paths or functions, into solvers."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from bench.errors import InputError, suggestion
from bench.formatting import one_line
from bench.solvers import names, registry, revisions, saved_sources, snapshots
from bench.solvers.solver import COMPILED_FUNCTION, Snapshot, Solver
from bench.system.workspace import Workspace
from generators import Board
from generators.decoding import decode
from generators.sites import BAEKJOON, SITES

SolverArgument = str | os.PathLike[str] | Callable[[Board], object]

USUAL_BASELINE = "python_bfs"
_FUNCTION = r":[^\W\d][\w.]*"


class Resolver:
    """Finds named solvers, functions, and Python files with their old versions."""

    suffixes: Collection[str] = (".py",)

    def __init__(
        self, workspace: Workspace, note: Callable[[str], None], site: str | None = None
    ) -> None:
        self._workspace, self._note, self._site = workspace, note, site
        self.absent_baseline = ""  # the one that was asked for, if the file is newer than it
        self.deleted_solvers: list[str] = []  # of that revision, so the file may not be new at all
        self.notes: list[str] = []  # on how the arguments were read, such as a followed rename

    def solvers(
        self, given: Iterable[SolverArgument | Mapping[str, SolverArgument]]
    ) -> list[Solver]:
        """Every solver that the arguments stand for, each once and with a name of its own."""
        found = [
            solver
            for each in given
            for solver in (self._named(each) if isinstance(each, Mapping) else self._find(each))
        ]
        return names.make_distinct(map(self._for_the_site, found))

    def only(self, given: SolverArgument, taker: str) -> Solver:
        solver, *others = self.solvers([given])
        if others:
            raise InputError(f"{taker} takes one solver, and {given} is {1 + len(others)}")
        return replace(solver, named=True)

    def with_baseline(
        self, solvers: list[Solver], given: SolverArgument
    ) -> tuple[list[Solver], str]:
        """The solvers with the baseline among them, and the name that it has there."""
        found = [
            solver
            for solver in solvers
            if solver.name == given and (solver.is_named_by_user or given not in self._known)
        ]
        try:
            found = found or self._find(given)
        except revisions.MissingAtRevision as error:
            if not any(solver.path == error.path and not solver.version for solver in solvers):
                raise
            self.absent_baseline, found = one_line(str(given)), self._find(USUAL_BASELINE)
            self.deleted_solvers = list(map(one_line, error.deleted))
        if len(found) > 1:
            raise InputError(f"--baseline takes one solver, and {given} is {len(found)}")
        solvers = names.make_distinct([*solvers, *found])
        baseline = next(solver for solver in solvers if solver.key == found[0].key)
        return solvers, baseline.name

    @cached_property
    def _known(self) -> dict[str, Solver]:
        """The named solvers. They are found late, since that reads every package's metadata."""
        return registry.registered(self._note)

    def _for_the_site(self, solver: Solver) -> Solver:
        """With --site, give a module that site's boards."""
        if solver.is_a_module and self._site not in (None, BAEKJOON):
            taken_as = f"{solver.taken_as}, on {SITES[str(self._site)].title}'s boards"
            return replace(solver, site=self._site, taken_as=taken_as)
        return solver

    def _named(self, given: Mapping[str, SolverArgument]) -> Iterable[Solver]:
        if not given:
            raise InputError("the dict of solvers is empty")
        for name, each in given.items():
            solver, *others = self._find(each)
            if others or not str(name).strip():
                raise InputError(f"{name!r} must be a name that stands for one solver")
            yield replace(solver, name=one_line(str(name)), is_named_by_user=True)

    def _find(self, given: SolverArgument) -> list[Solver]:
        if callable(given):
            from bench.solvers import functions

            return [functions.solver_of(given)]
        if not isinstance(given, str | os.PathLike):
            raise InputError(f"a solver is a function, a path or a name, and {given!r} is none")
        word = os.fspath(given)
        if given == "all":
            usual = (s for name, s in self._known.items() if not name.startswith("wrong."))
            self.notes += registry.not_installed()
            return [replace(self._registered(solver), named=False) for solver in usual]
        is_a_file = Path(word).suffix.lower() in self.suffixes and os.path.isfile(word)  # noqa: PTH113
        if isinstance(given, str) and not is_a_file and word in self._known:
            self.notes += registry.not_installed(word)
            return [self._registered(self._known[word])]
        return self._find_on_disk(word)

    def _registered(self, solver: Solver) -> Solver:
        """Read a built-in's source. One in C, C++ or Rust is built as a user's file would be."""
        path = registry.file_of(solver)
        if path is None or path.suffix == ".py":
            return registry.with_snapshot(solver)
        built = self._file(solver.name, str(path))
        return replace(built, name=solver.name, source="")

    def _find_on_disk(self, word: str) -> list[Solver]:
        """Find FILE, FILE:FUNCTION or FILE@VERSION. A file with the literal name comes first."""
        if os.path.exists(word):  # noqa: PTH110 (Path raises on a name that is too long)
            return [self._file(word, word)]
        suffixes = "|".join(map(re.escape, self.suffixes))
        pattern = rf"(.+?(?i:{suffixes}))({_FUNCTION})?(?:@(.+?))?({_FUNCTION})?"
        if parts := re.fullmatch(pattern, word, re.S):
            file, function, version = parts[1], (parts[2] or parts[4] or "")[1:] or None, parts[3]
            if version and ".." in version:
                return self._history(file, function, version)
            if version:
                return [self._at_version(word, file, function, version)]
            return [self._file(word, file, function)]
        if os.sep in word:
            return [self._file(word, word)]
        nearby = [path.name for path in Path().glob("*.*") if path.suffix in self.suffixes]
        hint = suggestion(word, [*self._known, *nearby]) or " `ladderbench list` shows them."
        hint = "".join(f" {note}" for note in registry.not_installed(word)) or hint
        raise InputError(f"no solver or file is called {word!r}.{hint}")

    def _file(
        self,
        word: str,
        file: str,
        function: str | None = None,
        read: snapshots.FileReader | None = None,
    ) -> Solver:
        path = absolute(file)
        require_source(path, file)
        snapshot = self._snapshot(path, read or snapshots.from_disk(path))
        solver = self._solver_of(snapshot, word, function)
        return replace(with_own_files(solver), revision=revisions.current_revision(snapshot))

    def _history(self, file: str, function: str | None, commits: str) -> list[Solver]:
        """A solver for each version in a range of commits. Any of them may be unavailable."""
        path, stem = absolute(file), f"{file}:{function}" if function else file
        versions = revisions.history(path, commits, self._workspace, self.notes.append)
        return [
            replace(
                self._old(f"{stem}@{name}", path, function, name, old), subject=subject, named=False
            )
            for name, subject, old in versions
        ]

    def _at_version(self, word: str, file: str, function: str | None, version: str) -> Solver:
        path = absolute(file)
        if saved_sources.VERSION.fullmatch(version):
            old = saved_sources.restore_version(path, version, self._workspace, self._note)
        else:
            was_solver = partial(self._was_solver, function or "solve")
            old = revisions.at_revision(
                path, version, self._workspace, self.notes.append, self.suffixes, was_solver
            )
        return self._old(word, path, function, version, old)

    def _old(
        self, word: str, path: Path, function: str | None, version: str, old: revisions.OldVersion
    ) -> Solver:
        require_source(old.path, word)
        snapshot = self._snapshot(old.path, snapshots.from_disk(old.path, inside=old.tree.copy))
        return replace(
            self._solver_of(snapshot, word, function),
            name=one_line(f"{path.stem}{':' + function if function else ''}@{version}"),
            target=str(path),
            version=version,
            revision=old.revision,
            old_tree=old.tree,
        )

    def _snapshot(self, path: Path, read: snapshots.FileReader) -> Snapshot:
        return snapshots.take(path, read)

    def _solver_of(self, snapshot: Snapshot, word: str, function: str | None) -> Solver:
        path = snapshot.path
        return Solver(
            one_line(f"{path.stem}:{function}" if function else path.stem),
            "file",
            str(path),
            "function" if function else "module",
            f"the function {one_line(function)}(board)" if function else "a module solver",
            arguments=(f"./{word}" if word.startswith("-") else word,),
            source=word,
            function=function,
            snapshot=snapshot,
        )

    def _was_solver(self, function: str, file: Path, old_text: str) -> bool:
        """Whether the file has lost its solver. It may still be there, to import the new one."""
        functions = f"(?:solve|{COMPILED_FUNCTION}|{re.escape(function)})"
        if not file.is_file():
            return bool(re.search(rf"\b{functions}\b", old_text))
        defines = re.compile(rf"\b(?:def|int|fn) {functions}\(")
        return bool(defines.search(old_text)) and not defines.search(decode(file.read_bytes()))


def with_own_files(solver: Solver) -> Solver:
    """Let the solver read the originals of its snapshot, but not a note that it came from."""
    assert solver.snapshot
    snapshot = solver.snapshot
    names = set(snapshot.files if solver.is_a_module else snapshot.texts)
    names -= {snapshot.path.name} if snapshot.language else set()
    return replace(solver, readable=tuple(snapshot.path.parent / name for name in names))


def absolute(file: str | Path) -> Path:
    return Path(os.path.abspath(file))  # noqa: PTH100 (a link keeps its own name)


def require_source(path: Path, word: str) -> None:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{word}: is not a regular file")
        with path.open("rb"):
            if path.stat().st_size > snapshots.MOST_SOURCE_BYTES:
                most = snapshots.MOST_SOURCE_BYTES >> 20
                raise InputError(f"{word}: is over {most} MB, too large to be a source file")
    except OSError as error:
        raise InputError(f"{word}: cannot be read: {error.strerror}") from None
