"""A whole run: check every solver, then time those that passed."""

import random
import statistics
from collections.abc import Sequence, Set
from time import monotonic

import numpy as np
import psutil
from msgspec.structs import replace

from bench.check.crosscheck import Crosscheck
from bench.check.finding import Finding
from bench.check.investigate import Investigation
from bench.progress import Progress
from bench.results import machine
from bench.results.schema import FORMAT, Failure, Result, SolverResult
from bench.runners.interface import Limits
from bench.runners.opening import open_runner
from bench.runners.process.workspace import Workspace
from bench.runners.solver import Solver
from bench.stats.ratio import LEAST_EFFECT
from bench.timing import entries, standings
from bench.timing.entries import Request
from bench.timing.incidents import Incidents
from bench.timing.sampler import Sampler
from bench.timing.schedule import Budget, Schedule
from bench.timing.table import Table
from bench.workload.plan import LARGER_SIZES, Plan
from bench.workload.timed import warm_up_boards
from generators.rules import CONTEST_CELLS

_YARDSTICK = Solver("yardstick", "plug-in", "bench.timing.yardstick", "", "")
_MOST_NOISE = 0.2
# Seconds for a whole run, its check included: at most, and for two solvers on one workload.
_THOROUGH = (40, 11.5)
_QUICK = (11.5, 5)


class Race:
    """Its result can be read at any time, and holds the rounds finished so far."""

    def __init__(self, solvers: Sequence[Solver], request: Request, limits: Limits) -> None:
        self._request, self._limits = request, limits
        self._crosscheck = Crosscheck(
            solvers, _check_plan(request), limits, min(8, machine.cores())
        )
        self._tables: list[Table] = []
        self._schedule: Schedule | None = None

    def run(self, workspace: Workspace, progress: Progress) -> None:
        began, request = monotonic(), self._request
        self._crosscheck.run(workspace, progress)
        results = self._crosscheck.finished()
        passed = {
            s.name: self._crosscheck.examinations[s.name] for s in results if s.verdict == "ok"
        }
        tables = entries.tables(request, passed) if passed else []
        if not tables:
            return
        # If only the baseline is left, the user is waiting to hear what went wrong.
        quick = request.quick or (list(passed) == [request.baseline] and len(results) > 1)
        most, per_pair = _QUICK if quick else _THOROUGH
        workloads = len({(table.workload.family, table.workload.cells) for table in tables})
        seconds = min(most, per_pair * workloads * max(1, len(passed) / 2))
        # A long check, as when compiling for the first time, does not eat the time for timing.
        seconds = max(seconds - (monotonic() - began), 0.6 * seconds)

        runners = {name: examination.runner for name, examination in passed.items()}
        incidents = Incidents(tables, runners, self._investigate)
        yardstick = open_runner(_YARDSTICK, workspace, Limits(threads=self._limits.threads))
        warm_up = warm_up_boards(min(table.workload.cells for table in tables), request.seed)
        sampler = Sampler(runners, yardstick, warm_up, incidents, monotonic)
        budget = Budget(seconds, 2 if quick else 3, request.fail_over)
        self._tables = tables
        self._schedule = Schedule(
            tables, sampler, incidents, budget, monotonic, self._idlest_cores, progress
        )
        self._schedule.run()
        sampler.stop()

    def so_far(self) -> Result:
        solvers = list(map(self._after_timing, self._crosscheck.finished()))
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
            timings=[
                timing for table in self._tables for timing in standings.timings(table, startups)
            ],
            left_out=[row for table in self._tables for row in table.left_out],
            boards_hash=self._tables[0].boards_hash if self._tables else "",
            warnings=_warnings(self._schedule.sampler.readings) if self._schedule else [],
        )

    def _after_timing(self, solver: SolverResult) -> SolverResult:
        if self._schedule is None:
            return solver
        if failure := self._schedule.incidents.failures.get(solver.name):
            return replace(solver, verdict=failure.verdict, failures=[failure], notes=[])
        startups = list(self._schedule.sampler.startups.get(solver.name, []))
        seconds = [each.seconds for each in startups if each.seconds is not None]
        sizes = [each.bytes for each in startups if each.bytes is not None]
        return replace(
            solver,
            startup_seconds=statistics.median(seconds) if seconds else None,
            startup_bytes=statistics.median_low(sizes) if sizes else None,
        )

    def _investigate(self, name: str, finding: Finding) -> Failure:
        checked = self._crosscheck.examinations[name]
        return Investigation(checked.solver, checked.runner, checked.plan.site).failure(finding)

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


def _check_plan(request: Request) -> Plan:
    """A shorter check than `check` makes, which reaches as far as the sizes that will be timed."""
    sizes = [*request.sizes, *(case.cells for case in request.cases)]
    largest = max(sizes) if request.sizes or request.is_cases_alone else max(entries.USUAL_SIZES)
    largest = min(largest, LARGER_SIZES[-2] if request.quick else LARGER_SIZES[-1])
    return Plan(
        seed=request.seed,
        share=0.1 if request.quick else 0.2,
        patience=2 if request.quick else 8,
        cases=tuple(request.cases),
        smaller=tuple(cells for cells in sorted(request.sizes)[:1] if cells < CONTEST_CELLS),
        larger=tuple(min(cells, largest) for cells in LARGER_SIZES),
        saved_failures=request.saved_failures,
    )


def _warnings(readings: list[float]) -> list[str]:
    steps = np.abs(np.diff(np.log(list(readings))))
    noise = float(np.expm1(steps.mean())) if len(steps) else 0
    if noise <= _MOST_NOISE:
        return []
    return [
        f"The machine is noisy: the time of fixed work moved by {noise:.0%} from one sample to "
        "the next, so small differences will be inconclusive. Close other programs, plug in a "
        "laptop, and time fewer solvers or sizes in one run."
    ]
