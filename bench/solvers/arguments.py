"""From what the user passed, words or paths or functions, to solvers."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from bench import system
from bench.errors import InputError, suggestion
from bench.formatting import one_line
from bench.results.schema import Skipped
from bench.solvers import names, registry, revisions, saved_sources, snapshots
from bench.solvers.solver import Snapshot, Solver
from bench.submissions import access, classify, flags, folders, notebooks
from bench.submissions.languages import BY_SUFFIX
from bench.system.workspace import Workspace
from generators import Board
from generators.decoding import decode
from generators.sites import BAEKJOON, SITES

SolverArgument = str | os.PathLike[str] | Callable[[Board], object]

USUAL_BASELINE = "python_bfs"
_SHELL_WORDS = {"|", "||", "&&", ";", "<", ">", "2>"}
_SUFFIXES = "|".join(map(re.escape, BY_SUFFIX))
_FUNCTION = r":[^\W\d][\w.]*"
_FILE_WORD = re.compile(rf"(.+?(?i:{_SUFFIXES}))({_FUNCTION})?(?:@(.+?))?({_FUNCTION})?", re.S)
_NOTE_WORD = re.compile(
    rf"(.+(?i:{'|'.join(map(re.escape, notebooks.SUFFIXES))}))(?::(\d+))?", re.S
)


class Resolver:
    def __init__(
        self,
        note: Callable[[str], None],
        site: str | None = None,
        workspace: Workspace | None = None,
        cflags: str = "",
    ) -> None:
        """Old versions need a `workspace` to be written out in."""
        self._note, self._site, self._workspace = note, site, workspace
        flags.parse("--cflags", cflags)
        self._cflags = cflags
        self.absent_baseline = ""  # the one that was asked for, if the file is newer than it
        self.deleted_solvers: list[str] = []  # of that revision, so the file may not be new at all
        self.skipped: list[Skipped] = []
        self.inputs: list[Path] = []  # every file that was read to find a folder's solvers
        self.renames: list[str] = []  # a sentence on each that was followed

    @cached_property
    def _known(self) -> dict[str, Solver]:
        """Finding the plug-ins means reading every installed package's metadata."""
        return registry.registered(self._note)

    def solvers(
        self,
        given: Iterable[SolverArgument | Mapping[str, SolverArgument]],
        commands: Iterable[str] = (),
    ) -> list[Solver]:
        found = [
            solver
            for each in given
            for solver in (self._named(each) if isinstance(each, Mapping) else self._find(each))
        ]
        return names.make_distinct([*map(self._for_the_site, found), *map(self._command, commands)])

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
        for other in solvers if baseline.old_tree and baseline.old_tree.is_as_now else []:
            same = (other.digest, other.function) == (baseline.digest, baseline.function)
            if same and other is not baseline:
                self._note(f"{other.name} and {baseline.name} have the same source.")
        return solvers, baseline.name

    def _for_the_site(self, solver: Solver) -> Solver:
        """A module takes any board, so with --site it gets that site's."""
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
            return [replace(registry.with_snapshot(solver), named=False) for solver in usual]
        if isinstance(given, str) and not _is_a_source_file(word) and word in self._known:
            return [registry.with_snapshot(self._known[word])]
        if os.path.isdir(word):  # noqa: PTH112 (Path raises on a name that is too long)
            return self._folder(Path(word))
        if (note := _NOTE_WORD.fullmatch(word)) and os.path.isfile(note[1]):  # noqa: PTH113
            return self._in_a_note(note[1], note[2])
        if os.path.exists(word):  # noqa: PTH110
            return [self._file(word, word)]
        if parts := _FILE_WORD.fullmatch(word):
            file, function, version = parts[1], (parts[2] or parts[4] or "")[1:], parts[3]
            language = BY_SUFFIX[Path(file).suffix.lower()]
            if function and not (language.library or language.name == "Python"):
                raise InputError(f"{word}: FILE:FUNCTION is for Python, C, C++ and Rust")
            if version and ".." in version:
                return self._history(file, function or None, version)
            if version:
                return [self._at_version(word, file, function or None, version)]
            return [self._file(word, file, function or None)]
        if os.sep in word:
            return [self._file(word, word)]
        nearby = [path.name for path in Path().glob("*.*") if path.suffix in BY_SUFFIX]
        hint = suggestion(word, [*self._known, *nearby]) or " `ladderbench list` shows them."
        raise InputError(f"no solver or file is called {word!r}.{hint}")

    def _history(self, file: str, function: str | None, commits: str) -> list[Solver]:
        """A version that cannot be run is only a row, so none counts as asked for by name."""
        assert self._workspace
        path, stem = _absolute(file), f"{file}:{function}" if function else file
        versions = revisions.history(path, commits, self._workspace, self.renames.append)
        return [
            replace(
                self._old(f"{stem}@{name}", path, function, name, old), subject=subject, named=False
            )
            for name, subject, old in versions
        ]

    def _folder(self, folder: Path) -> list[Solver]:
        paths, solvers = folders.submissions(folder, self._note, self.skipped.append), []
        self.inputs += folders.documents(folder)
        everyone = access.Submissions(folder, paths)
        is_open = self._workspace is not None and self._workspace.confines == "nothing"
        for path in paths:
            read = (
                snapshots.from_disk(_absolute(path))
                if is_open
                else everyone.reader(_absolute(path))
            )
            if path.suffix.lower() in notebooks.SUFFIXES:
                solvers += self._in_a_note(str(path), None, str(path.relative_to(folder)), read)
                continue
            solver = everyone.placed(self._file(str(path), str(path), read=read))
            # A sub-folder's name is likely to be its author's, so it stays in the solver's name.
            name = one_line(str(path.relative_to(folder))) if path.parent != folder else solver.name
            solvers.append(replace(solver, name=name, named=not solver.unsupported, is_found=True))
        return solvers

    def _in_a_note(
        self, file: str, line: str | None, name: str = "", read: snapshots.FileReader | None = None
    ) -> list[Solver]:
        """Every solution in it, or the one that begins on this line. A folder gives it a name."""
        path = _absolute(file)
        _require_source(path, file)
        text, solvers = decode(path.read_bytes()), []
        found = notebooks.solutions(path, text)
        for start in notebooks.untagged(text) if line is None else []:
            why = "was not checked, as its block names no language."
            self.skipped.append(
                Skipped(name=one_line(f"{file}:{start}"), reason=why, optional=bool(name))
            )
        for each in (each for each in found if line in (None, str(each.line))):
            place = f":{each.line}" if len(found) > 1 else ""
            snapshot = snapshots.take(
                path, read or snapshots.from_disk(path), each.text, each.suffix
            )
            solver = access.with_own_files(self._solver_of(snapshot, file + place, None))
            title = one_line((name or path.name) + place)
            solvers.append(replace(solver, name=title, is_found=True))
        if not solvers:
            where = f" that begins on line {line}" if line else ""
            hint = "In Markdown, its block of code must name its language, as in ```python."
            raise InputError(f"{file}: holds no solution{where}. {hint}")
        return solvers

    def _file(
        self,
        word: str,
        file: str,
        function: str | None = None,
        read: snapshots.FileReader | None = None,
    ) -> Solver:
        path = _absolute(file)
        _require_source(path, file)
        snapshot = snapshots.take(path, read or snapshots.from_disk(path))
        solver = access.with_own_files(self._solver_of(snapshot, word, function))
        return replace(solver, revision=revisions.current_revision(snapshot))

    def _at_version(self, word: str, file: str, function: str | None, version: str) -> Solver:
        assert self._workspace
        path = _absolute(file)
        if saved_sources.VERSION.fullmatch(version):
            old = saved_sources.restore(path, version, self._workspace, self._note)
        else:
            old = revisions.at_revision(
                path, version, function, self._workspace, self.renames.append
            )
        return self._old(word, path, function, version, old)

    def _old(
        self, word: str, path: Path, function: str | None, version: str, old: revisions.OldVersion
    ) -> Solver:
        _require_source(old.path, word)
        snapshot = snapshots.take(old.path, snapshots.from_disk(old.path, inside=old.tree.copy))
        return replace(
            self._solver_of(snapshot, word, function),
            name=one_line(f"{path.stem}{':' + function if function else ''}@{version}"),
            target=str(path),
            version=version,
            revision=old.revision,
            old_tree=old.tree,
        )

    def _solver_of(self, snapshot: Snapshot, word: str, function: str | None) -> Solver:
        return replace(
            classify.solver_of(snapshot, word, function, self._site), cflags=self._cflags
        )

    def _command(self, line: str) -> Solver:
        try:
            words = system.split(line)
        except ValueError as error:
            raise InputError(f"--command {line!r}: {error}") from None
        if not words:
            raise InputError("--command is empty")
        if _SHELL_WORDS.intersection(words):
            raise InputError(f"--command runs no shell. For one, use: sh -c {shlex.quote(line)}")
        files = [word for word in words if os.path.isfile(word)]  # noqa: PTH113
        name, site = one_line(Path(files[-1] if files else words[0]).name), self._site or BAEKJOON
        taken_as = f"a command that reads {SITES[site].title}'s form" if self._site else "a command"
        return access.with_named_files(
            Solver(name, "command", line, "command", taken_as, ("--command", line), line, site=site)
        )


def _is_a_source_file(word: str) -> bool:
    return Path(word).suffix.lower() in BY_SUFFIX and os.path.isfile(word)  # noqa: PTH113


def _absolute(file: str | Path) -> Path:
    return Path(os.path.abspath(file))  # noqa: PTH100 (a link keeps its own name)


def _require_source(path: Path, word: str) -> None:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{word}: is not a regular file")
        with path.open("rb"):
            if path.stat().st_size > snapshots.MOST_SOURCE_BYTES:
                most = snapshots.MOST_SOURCE_BYTES >> 20
                raise InputError(f"{word}: is over {most} MB, too large to be a source file")
    except OSError as error:
        raise InputError(f"{word}: cannot be read: {error.strerror}") from None
