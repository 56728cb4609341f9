"""What `check` and `run` share: however a job ends, what was finished is kept."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from bench import options
from bench.boards import cases
from bench.diagnose.repair import patches
from bench.errors import InputError
from bench.formatting import list_first, one_line, pluralise
from bench.jobs.checking import Checks
from bench.progress import Progress
from bench.report import remarks
from bench.report.commands import command_line
from bench.results import store
from bench.results.local_paths import without_local_paths
from bench.results.schema import Failure, Result, SolverResult
from bench.runners.interface import CannotRun
from bench.runners.sandbox.policy import is_isolated, shortcomings
from bench.solvers import saved_sources
from bench.solvers.arguments import Resolver
from bench.solvers.solver import Solver
from bench.system import files, machine
from bench.system.interrupts import interruptibly
from bench.system.workspace import Workspace
from generators import lazy, text
from generators.sites import BAEKJOON, forms_of


@dataclass
class Job:
    workspace: Workspace
    checks: Checks
    resolver: Resolver
    progress: Progress
    save: bool  # in .bench/
    json: Path | None
    case_files: Sequence[Path] = ()
    opened: Mapping[str, saved_sources.FileContents] = field(
        default_factory=dict
    )  # to be kept, by each solver
    notes: list[str] = field(default_factory=list)  # to be kept with the result
    error: BaseException | None = None  # what ended it early, or kept the copy from being written

    def conduct(self, work: Callable[[], None], so_far: Callable[[], Result]) -> Result:
        """Raises InputError at once if the result would be written over one of the job's inputs."""
        options.spare_inputs("--json", self.json, self._inputs())
        stopped_by = ""
        with _announcing_numba(self.progress):
            try:
                interruptibly(work)
            except BaseException as error:
                self.error, stopped_by = error, _explained(error, self.workspace)
        # Before the workspace closes: that kills solvers, which would look like a crash.
        result, inputs = so_far(), self._inputs()
        if isinstance(self.error, InputError):
            stopped_by = str(self.error)
        result = replace(
            result,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            machine=machine.description(),
            versions=machine.versions(),
            notes=list(map(one_line, self._notes(result))),
            skipped=self.resolver.skipped,
            inputs=sorted(map(store.input_name, inputs)),
            interrupted=self.error is not None,
            stopped_by=one_line(stopped_by),
        )
        result = self.with_replays(result, self.progress.note)
        if result.solvers:
            self._store(result, inputs)
        return result

    def with_replays(self, result: Result, note: Callable[[str], None] = lambda _: None) -> Result:
        by_name = {solver.name: solver for solver in self.checks.solvers}
        solvers = [
            replace(
                s, failures=[self._replayable(f, by_name[s.name], s.site, note) for f in s.failures]
            )
            for s in result.solvers
        ]
        return without_local_paths(replace(result, solvers=solvers))

    def _inputs(self) -> set[Path]:
        """The user's files that the job reads. Some are known only once a solver has run."""
        named = (path for solver in self.checks.solvers for path in _named_by(solver))
        paths = [*filter(_is_no_result, named), *self.resolver.inputs, *self.case_files]
        paths += [*filter(None, (s.path for s in self.checks.solvers)), *self.checks.files_read()]
        return {Path(os.path.abspath(path)) for path in paths if os.path.isfile(path)}  # noqa: PTH100, PTH113

    def _notes(self, result: Result) -> Iterator[str]:
        yield from self.resolver.renames
        yield from (f"{each.name} {each.reason}" for each in self.resolver.skipped)
        yield from self.notes
        yield from map(remarks.sentence, shortcomings(self.workspace))
        finished = {solver.name for solver in result.solvers}
        if left := [solver.name for solver in self.checks.solvers if solver.name not in finished]:
            yield f"{pluralise(len(left), 'solver')} got no verdict: {list_first(left, 200)}."

    def _replayable(
        self, failure: Failure, solver: Solver, site: str | None, note: Callable[[str], None]
    ) -> Failure:
        """Save the board and give the command that tries it, or else the command that found it."""
        if not self.save:
            return failure
        arguments, apply = list(self.progress.arguments), ""
        try:
            store.prepare_folder()
            path = cases.save_failure(solver.stem, failure.input or failure.board)
            apply = _saved_patch(failure, solver, path)
            holds_it_all = failure.recurs != "after-other-boards" or failure.mode == "together"
            if holds_it_all and solver.words:
                arguments = ["check", *solver.words, "--cases", str(path)]
                arguments += self._conditions(failure, solver, site)
        except OSError as error:
            note(f"{solver.name}'s board was not saved in {cases.FAILURES}: {error.strerror}.")
        command = command_line("ladderbench", *arguments) if arguments else ""
        return replace(failure, replay=command, apply=apply)

    def _conditions(self, failure: Failure, solver: Solver, site: str | None) -> Iterator[str]:
        if site and site != BAEKJOON:
            yield from ("--site", site)
        if site and all(form.broken_rule(text.parse(failure.board)) for form in forms_of(site)):
            yield from ("--rules", "open")
        if self.checks.limits.time:
            yield from ("--time-limit", f"{self.checks.limits.time:g}")
        if self.checks.limits.memory:
            yield from ("--memory-limit", str(self.checks.limits.memory))
        if solver.cflags:
            yield f"--cflags={solver.cflags}"
        if self.workspace.confines == "nothing":
            yield "--no-sandbox"
        elif solver.is_a_module and not solver.version and is_isolated(solver, self.workspace):
            yield "--sandbox"  # or naming it would make it the user's own

    def _store(self, result: Result, inputs: set[Path]) -> None:
        what, way_out = (
            f"The result was not saved in {store.RUNS}",
            " --json PATH saves it elsewhere.",
        )
        try:
            if self.save:
                path = store.save(result)
                self.progress.saved(path)
                what, way_out = (
                    f"Its sources were not kept in {saved_sources.SOURCES}",
                    " @last needs them.",
                )
                if result.kind == "run":
                    saved_sources.save(path, result, self.checks.solvers, self.opened)
        except OSError as error:
            self.progress.note(f"{what}: {error.strerror}.{way_out}")
        try:
            options.spare_inputs("--json", self.json, inputs)
            if self.json:
                files.replace(self.json, store.encode(result))
        except InputError as error:
            self.error = self.error or error
        except OSError as error:
            trouble = InputError(f"the result was not saved as {self.json}: {error.strerror}")
            self.error = self.error or trouble


def _saved_patch(failure: Failure, solver: Solver, beside: Path) -> str:
    """The command that applies it. An old version's repair may not suit today's file."""
    if not (failure.patch and solver.path and solver.snapshot) or solver.version:
        return ""
    content = patches.as_bytes(failure.patch, solver.snapshot.files[solver.path.name])
    if content is None or solver.path.suffix == ".ipynb":
        return ""
    files.replace(patch := beside.with_suffix(".patch"), content)
    typed = "".join(solver.source.rpartition(solver.path.name)[:2])
    file = os.path.normpath(typed or solver.path)
    return command_line("patch", f"./{file}" if file[0] == "-" else file, str(patch))


def _named_by(solver: Solver) -> Iterator[Path]:
    yield from solver.readable
    if solver.old_tree and (snapshot := solver.snapshot):
        yield from (solver.old_tree.today(snapshot.path.parent / name) for name in snapshot.files)


def _is_no_result(path: Path) -> bool:
    """A script that checks itself names the file that it saves its result in."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return not re.match(rb'\{"format":\d+,"kind":', file.read(30))
    return True


def with_notes(checks: Checks) -> list[SolverResult]:
    """The solvers that are finished, with their remarks put into words."""
    checked = dict(checks.checked)
    return [
        replace(each, notes=list(map(remarks.sentence, checked[each.name].evidence.remarks)))
        if each.name in checked
        else each
        for each in checks.finished()
    ]


@contextmanager
def _announcing_numba(progress: Progress) -> Iterator[None]:
    """The board generators are compiled in this process."""
    lazy.on_compiling.append(progress.compiling)
    try:
        yield
    finally:
        lazy.on_compiling.remove(progress.compiling)


def _explained(error: BaseException, workspace: Workspace) -> str:
    if isinstance(error, KeyboardInterrupt):
        return ""
    if isinstance(error, OSError):
        return workspace.explain(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory. Choose fewer cells or fewer --jobs."
    if isinstance(error, CannotRun):
        return f"a process of ladderbench's own cannot run: {error}"
    return f"{type(error).__name__}: {error}"
