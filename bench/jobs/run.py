"""A whole run: check every solver, then time those that passed."""

import random
import statistics
from collections.abc import Mapping, Sequence, Set
from time import monotonic, time

import numpy as np
import psutil
from msgspec.structs import replace

from bench.boards.chunks import GeneratedChunk
from bench.boards.plan import LARGER_SIZES, Plan
from bench.boards.workload import warm_up_boards
from bench.check import explain
from bench.check.counterexample import Shrunk
from bench.formatting import one_line
from bench.jobs.checking import Checks
from bench.jobs.job import with_notes
from bench.progress import Progress
from bench.report import remarks
from bench.results.schema import FORMAT, Failure, Result, SolverResult
from bench.runners import files_read
from bench.runners.findings import Finding
from bench.runners.interface import CannotRun, Limits, LoadedSolver, Remark
from bench.solvers import saved_sources
from bench.solvers.solver import Solver
from bench.stats.ratio import LEAST_EFFECT
from bench.submissions.loading import load_solver
from bench.system import machine
from bench.system.workspace import Workspace
from bench.timing import lineup, race
from bench.timing.faults import TimingFaults
from bench.timing.lineup import Request
from bench.timing.race import Race
from bench.timing.sampler import Sampler
from bench.timing.schedule import Schedule, TimeBudget
from generators.rules import CONTEST_CELLS

_YARDSTICK = Solver("yardstick", "plug-in", "bench.timing.yardstick", "", "")
_MOST_NOISE = 0.2
_START_AND_END = 1.5  # seconds that a command takes before its check and after its timing
# Seconds for a whole run, its check included: at most, and for two solvers on one workload.
_THOROUGH = (40, 11.5)
_QUICK = (11.5, 5)


class Run:
    """Its result can be read at any time, and holds the rounds finished so far."""

    def __init__(self, solvers: Sequence[Solver], request: Request, limits: Limits) -> None:
        self._request, self._limits = request, limits
        self.checks = Checks(solvers, _check_plan(request), limits, min(8, machine.cores()))
        self._tables: list[Race] = []
        self._schedule: Schedule | None = None
        self._explained: dict[str, Failure] = {}  # failures that showed only while timing
        self.opened: dict[str, saved_sources.FileContents] = {}  # by each solver, for `@last`
        self._settled = 0  # how many of the timing's suspects have been looked into

    def run(self, workspace: Workspace, progress: Progress) -> None:
        request, began, started_at = self._request, monotonic(), time()
        self.checks.run(workspace, progress)
        self._note_what_was_opened(workspace, started_at)
        results = self.checks.finished()
        checked = self.checks.checked
        passed = {s.name: checked[s.name].loaded for s in results if s.verdict == "ok"}
        if request.fail_over is not None and self._is_unchanged(passed, workspace):
            return
        only_100_cells = [name for name in passed if checked[name].evidence.only_100_cells]
        tables = lineup.tables(request, passed, only_100_cells) if passed else []
        if not tables:
            return
        # If only the baseline is left, the user is waiting to hear what went wrong.
        alone = list(passed) == [request.baseline] and len(results) > 1
        budget = _budget(request, tables, len(passed), monotonic() - began, request.quick or alone)
        stopwatches = {name: loaded.stopwatch() for name, loaded in passed.items()}
        yardstick = load_solver(_YARDSTICK, workspace, Limits(threads=self._limits.threads))
        yardstick.stop()
        warm_up = warm_up_boards(min(table.workload.cells for table in tables), request.seed)
        sampler = Sampler(
            stopwatches, yardstick.stopwatch(), warm_up, TimingFaults(tables), monotonic
        )
        self._tables = tables
        self._schedule = Schedule(tables, sampler, budget, monotonic, self._idlest_cores, progress)
        self._schedule.run()
        sampler.stop()
        for name, finding in sampler.faults.suspects:
            if name not in self._explained:
                progress.show(f"explaining {name}", 0.99)
                self._explain(name, finding)
            self._settled += 1

    def so_far(self) -> Result:
        failures = self._failures()
        solvers = [self._after_timing(s, failures.get(s.name)) for s in with_notes(self.checks)]
        for table in self._tables:
            table.drop(failures)
        startups = {solver.name: solver.startup_seconds or 0 for solver in solvers}
        return Result(
            format=FORMAT,
            kind="run",
            seed=self._request.seed,
            solvers=solvers,
            baseline=self._request.baseline,
            threads=self._limits.threads,
            least_effect=LEAST_EFFECT,
            fail_over=self._request.fail_over,
            undecided_status=self._request.undecided_status,
            absent_baseline=self._request.absent_baseline,
            deleted_solvers=list(self._request.deleted_solvers),
            timings=[
                timing for table in self._tables for timing in race.summarise(table, startups)
            ],
            left_out=[row for table in self._tables for row in table.left_out],
            boards_hash=self._tables[0].boards_hash if self._tables else "",
            warnings=_warnings(self._schedule.sampler.readings) if self._schedule else [],
        )

    def _after_timing(self, solver: SolverResult, failure: Failure | None) -> SolverResult:
        if self._schedule is None:
            return solver
        if failure:
            return replace(
                solver, verdict=failure.verdict, failures=[failure], notes=[], wrong_boards=1
            )
        startups = list(self._schedule.sampler.startups.get(solver.name, []))
        seconds = [each.seconds for each in startups if each.seconds is not None]
        overheads = [each.overhead_seconds for each in startups if each.overhead_seconds]
        sizes = [each.bytes for each in startups if each.bytes is not None]
        return replace(
            solver,
            startup_seconds=statistics.median(seconds) if seconds else None,
            overhead_seconds=min(overheads, default=None),
            startup_bytes=statistics.median_low(sizes) if sizes else None,
        )

    def _note_what_was_opened(self, workspace: Workspace, started_at: float) -> None:
        for name, checked in self.checks.checked.items():
            loaded, solver = checked.loaded, checked.loaded.solver
            if solver.old_tree:
                today = files_read.from_today(solver, loaded.files_read(), workspace.root)
                self.checks.update(
                    name,
                    read_from_today=list(map(one_line, today)),
                    withheld=list(map(one_line, loaded.withheld())),
                )
            elif solver.snapshot:
                own = files_read.users_own(loaded.files_read(), workspace.root)
                self.opened[name] = saved_sources.files_to_save(solver.snapshot, own, started_at)

    def _is_unchanged(self, passed: Mapping[str, LoadedSolver], workspace: Workspace) -> bool:
        """Mark each solver that is identical to the baseline, and say whether all of them are."""
        baseline = passed.get(self._request.baseline)
        others = {name: loaded for name, loaded in passed.items() if loaded is not baseline}
        if baseline is None or self.checks.results[baseline.solver.name].read_from_today:
            return False
        same = [
            n
            for n, loaded in others.items()
            if files_read.are_identical(loaded, baseline, workspace.root)
        ]
        for name in same:
            self.checks.update(name, same_as_baseline=True)
        return bool(same) and len(same) == len(others)

    def _explain(self, name: str, suspect: Finding) -> None:
        loaded = self.checks.checked[name].loaded
        try:
            if finding := explain.find_failing_board(suspect, loaded):
                failure = explain.explain_failure(finding, loaded, loaded.runners[finding.mode])
                if isinstance(chunk := finding.chunk, GeneratedChunk):
                    found_on = f"a board being timed (family {chunk.family}, {chunk.cells:,} cells)"
                    failure = replace(failure, found_on=found_on)
                self._explained[name] = failure
        except CannotRun as error:  # the machine may be to blame
            TimingFaults(self._tables).leave_out(name, "unavailable", error.fault.detail)
        finally:
            loaded.stop()

    def _failures(self) -> dict[str, Failure]:
        """After an interrupt, a wrong answer that has not been explained still counts."""
        suspects = self._schedule.sampler.faults.suspects if self._schedule else []
        unexplained = {
            name: explain.make_failure(
                f, Shrunk(f.board, f.fault), self.checks.checked[name].loaded
            )
            for name, f in suspects[self._settled :]
            if not f.fault.may_be_innocent
        }
        return unexplained | self._explained

    def _idlest_cores(self) -> Set[int]:
        """Cores differ in speed from moment to moment, so all the solvers share the same ones."""
        process = psutil.Process()
        if not hasattr(process, "cpu_affinity"):
            return frozenset()
        load = dict(enumerate(psutil.cpu_percent(interval=0.02, percpu=True)))
        allowed = sorted(
            process.cpu_affinity(), key=lambda c: (load.get(c, 0) > 50, random.random())
        )
        return set(allowed[: self._limits.threads])


def _budget(
    request: Request, tables: Sequence[Race], solvers: int, spent: float, quick: bool
) -> TimeBudget:
    """A long check, as when compiling for the first time, does not eat the time for timing."""
    fail_over = None if request.absent_baseline else request.fail_over
    if request.budget:
        seconds = max(request.budget - spent - _START_AND_END, 0.4 * request.budget)
        return TimeBudget(seconds, 3, fail_over)
    most, per_pair = _QUICK if quick else _THOROUGH
    workloads = len({(table.workload.family, table.workload.cells) for table in tables})
    whole = min(most, per_pair * workloads * max(1, solvers / 2))
    seconds = max(whole - spent, 0.6 * whole)
    return TimeBudget(seconds, 4, fail_over, 3 * whole, 0 if quick else whole / 5)


def _check_plan(request: Request) -> Plan:
    """A shorter check than `check` makes, which reaches as far as the sizes that will be timed."""
    sizes = [*request.sizes, *(case.cells for case in request.cases)]
    largest = max(sizes) if request.sizes or request.is_cases_alone else max(lineup.USUAL_SIZES)
    quick = request.quick or (request.budget or _THOROUGH[0]) < 20
    largest = min(largest, LARGER_SIZES[-2] if quick else LARGER_SIZES[-1])
    return Plan(
        seed=request.seed,
        share=0.1 if quick else 0.2,
        patience=request.budget / 5 if request.budget else 2 if quick else 8,
        cases=tuple(request.cases),
        smaller=tuple(cells for cells in sorted(request.sizes)[:1] if cells < CONTEST_CELLS),
        larger=tuple(min(cells, largest) for cells in LARGER_SIZES),
        saved_failures=request.saved_failures,
    )


def _warnings(readings: list[float]) -> list[str]:
    steps = np.abs(np.diff(np.log(list(readings))))
    noise = float(np.expm1(steps.mean())) if len(steps) else 0
    return [remarks.sentence(Remark("noisy", noise))] if noise > _MOST_NOISE else []
