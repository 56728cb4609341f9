"""What every job shares: its opening steps, and keeping what was finished however it ends."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from msgspec.structs import replace

from bench.boards import cases
from bench.boards.chunks import Case
from bench.boards.plan import Plan
from bench.errors import InputError
from bench.formatting import list_first, one_line, pluralise
from bench.jobs import notebook
from bench.jobs.checking import Checks
from bench.jobs.result import Interrupted, Result, Stopped
from bench.options import Options, parse_options, refuse_inputs
from bench.progress import Progress
from bench.report import remarks
from bench.report.blocks import command_line
from bench.results import schema, store
from bench.results.local_paths import without_local_paths
from bench.runners.interface import CannotRun, Remark
from bench.runners.sandbox import shortcomings
from bench.solvers import names, saved_sources
from bench.solvers.arguments import SolverArgument
from bench.solvers.solver import Solver
from bench.submissions.resolver import SubmissionResolver
from bench.system import files, machine
from bench.system.interrupts import interruptibly
from bench.system.workspace import Workspace
from generators import lazy
from generators.sites import SITES

Arguments = Sequence[SolverArgument | Mapping[str, SolverArgument]]

_Given = TypeVar("_Given")


def conduct(
    command: str,
    steps: "Callable[[Job, _Given], None]",
    solvers: _Given,
    /,
    _progress: Progress | None = None,
    **keywords: object,
) -> Result:
    """Run a job's steps, and then build and save its result, even if they were cut short."""
    options, progress = parse_options(command, keywords), _progress or notebook.progress()
    with closing(progress), Workspace(progress.compiling, options.confines) as workspace:
        job = Job(command, options, workspace, progress)

        def work() -> None:
            try:
                steps(job, solvers)
            finally:
                if workspace.is_closed:  # it was interrupted, and may have written more since
                    shutil.rmtree(workspace.root, ignore_errors=True)

        try:
            with lazy.announcing(progress.compiling):
                interruptibly(work)
        except BaseException as error:
            if job.checks is None:
                raise
            job.error = error
        # Before the workspace closes: that kills solvers, which would look like a crash.
        result = Result.of(job.finish(), options.full)
    if isinstance(job.error, KeyboardInterrupt):
        raise Interrupted(result) from None
    if job.error:
        raise Stopped(result.stopped_by or str(job.error), result) from job.error
    return result


class Job:
    """A job in progress. Its steps record what they learn here, as soon as they learn it."""

    def __init__(
        self, command: str, options: Options, workspace: Workspace, progress: Progress
    ) -> None:
        self.options, self.workspace, self.progress = options, workspace, progress
        self.resolver = SubmissionResolver(workspace, progress.note, options.site, options.cflags)
        self.checks: Checks | None = None
        self.began = monotonic()
        self.sources: dict[str, saved_sources.FileContents] = {}  # to save for `@last`, by solver
        self.error: BaseException | None = None  # what ended it early, or kept a file unwritten
        self._notes: list[str] = []
        self._case_files: list[Path] = []
        self._last_steps: list[Callable[[], None]] = []
        self._record = schema.Result(
            format=schema.FORMAT,
            kind="run" if command == "run" else "check",
            seed=options.seed,
            rules=options.rules,
            solvers=[],
        )

    def find_solvers(self, arguments: Arguments) -> list[Solver]:
        """The solvers that were named, with any commands. By default, all the registered ones."""
        commands = self.options.command
        found = self.resolver.solvers(arguments or ([] if commands else ["all"]))
        return names.make_distinct([*found, *map(self.resolver.command, commands)])

    def read_cases(self, solvers: Sequence[Solver]) -> tuple[Case, ...]:
        """The user's own boards, which must obey the rules of the solvers' sites."""
        site, note = self.options.site, self.progress.note
        found = tuple(
            case for path in self.options.cases for case in cases.read_cases(path, site, note)
        )
        self._case_files = [file for path in self.options.cases for file in cases.files_of(path)]
        if self.options.rules == "contest":
            for each in {solver.site for solver in solvers if solver.site}:
                cases.require_rules(found, each)
        return found

    def check(self, solvers: Sequence[Solver], plan: Plan) -> Checks:
        """Check the solvers. From here on, the job has a result however it ends."""
        checks = Checks(solvers, plan, self.options, self.workspace, self.progress)
        refuse_inputs("--json", self.options.json, self._inputs(checks))
        has_programs = any(solver.site and SITES[solver.site].any_size for solver in solvers)
        if has_programs and set(self.options.cells) - {100} and self._record.kind != "run":
            self.progress.note("Beyond 100 cells, a program must read a first line of `N M CELLS`.")
        self.checks = checks
        checks.run()
        return checks

    def record(self, **fields: Any) -> None:
        """Set fields of the result."""
        self._record = replace(self._record, **fields)

    def remark(self, *found: Remark) -> None:
        """Add notes on the job as a whole to the result."""
        self._notes += map(remarks.describe_remark, found)

    def always(self, step: Callable[[], None]) -> None:
        """Have a step run at the end, even if the job is interrupted."""
        self._last_steps.append(step)

    def result_so_far(self) -> schema.Result:
        solvers = self.checks.finished() if self.checks else []
        return without_local_paths(replace(self._record, solvers=solvers))

    def finish(self) -> schema.Result:
        """Complete the result, and save it wherever the options say."""
        assert self.checks
        stopped_by = _describe(self.error, self.workspace) if self.error else ""
        self.record(interrupted=self.error is not None, stopped_by=one_line(stopped_by))
        for step in self._last_steps:
            step()
        result, inputs = self.result_so_far(), self._inputs(self.checks)
        solvers = {solver.name: solver for solver in self.checks.solvers}
        result = replace(
            result,
            solvers=[self._with_replays(solvers[each.name], each) for each in result.solvers],
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            machine=machine.describe_machine(),
            versions=machine.versions(),
            notes=list(map(one_line, self._all_notes(result, solvers))),
            skipped=self.resolver.skipped,
            inputs=sorted(map(store.input_name, inputs)),
        )
        if result.solvers and self.options.save:
            self._save(result, self.checks.solvers)
        if result.solvers and self.options.json:
            self._write_copy(result, self.options.json, inputs)
        return result

    def _inputs(self, checks: Checks) -> set[Path]:
        """The user's files that the job reads. Some are known only once a solver has run."""
        named = (path for solver in checks.solvers for path in _named_by(solver))
        # A script that checks itself may name a saved result, and replace it.
        paths = [path for path in named if not store.is_a_result(path)]
        paths += [*self.resolver.inputs, *checks.files_read()]
        paths += [solver.path for solver in checks.solvers if solver.path]
        paths += self._case_files
        return {Path(os.path.abspath(path)) for path in paths if os.path.isfile(path)}  # noqa: PTH100, PTH113

    def _all_notes(self, result: schema.Result, solvers: Iterable[str]) -> Iterator[str]:
        yield from dict.fromkeys(self.resolver.notes)
        yield from (f"{each.name} {each.reason}" for each in self.resolver.skipped)
        yield from self._notes
        yield from map(remarks.describe_remark, shortcomings(self.workspace))
        finished = {solver.name for solver in result.solvers}
        if left := [name for name in solvers if name not in finished]:
            yield f"{pluralise(len(left), 'solver')} got no verdict: {list_first(left, 200)}."

    def _with_replays(self, solver: Solver, result: schema.SolverResult) -> schema.SolverResult:
        if not (result.failures and self.options.save):
            return result
        from bench.jobs.replay import with_replay

        typed = self.progress.arguments
        try:
            failures = [
                with_replay(f, solver, result, self.options, typed) for f in result.failures
            ]
        except OSError as error:
            self.progress.note(
                f"{solver.name}'s board was not saved in {cases.FAILURES}: {error.strerror}."
            )
            replay = command_line("ladderbench", *typed) if typed else ""
            failures = [replace(failure, replay=replay) for failure in result.failures]
        return replace(result, failures=failures)

    def _save(self, result: schema.Result, solvers: Sequence[Solver]) -> None:
        try:
            path = store.save(result)
        except OSError as error:
            lost = f"The result was not saved in {store.RUNS}: {error.strerror}."
            self.progress.note(f"{lost} --json PATH saves it elsewhere.")
            return
        self.progress.saved(path)
        try:
            if result.kind == "run":
                saved_sources.save_sources(path, result, solvers, self.sources)
        except OSError as error:
            lost = f"Its sources were not kept in {saved_sources.SOURCES}: {error.strerror}."
            self.progress.note(f"{lost} @last needs them.")

    def _write_copy(self, result: schema.Result, path: Path, inputs: set[Path]) -> None:
        try:
            refuse_inputs("--json", path, inputs)
            files.replace(path, store.encode_result(result))
        except InputError as error:
            self.error = self.error or error
        except OSError as error:
            trouble = InputError(f"the result was not saved as {path}: {error.strerror}")
            self.error = self.error or trouble


def _named_by(solver: Solver) -> Iterator[Path]:
    yield from solver.readable
    if solver.old_tree and (snapshot := solver.snapshot):
        yield from (solver.old_tree.today(snapshot.path.parent / name) for name in snapshot.files)


def _describe(error: BaseException, workspace: Workspace) -> str:
    """What stopped a job, or nothing if it was a signal."""
    if isinstance(error, KeyboardInterrupt):
        return ""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return workspace.explain(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory. Choose fewer cells or fewer --jobs."
    if isinstance(error, CannotRun):
        return f"a process of ladderbench's own cannot run: {error}"
    return f"{type(error).__name__}: {error}"
