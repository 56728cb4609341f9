"""Take samples: start the processes, give each row its turn, and check every answer."""

import math
import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, pairwise
from time import monotonic

from bench.boards.workload import Slice, warm_up_boards
from bench.results.schema import Mode
from bench.runners.findings import Finding, first_fault
from bench.runners.interface import BatchResult, CannotRun, Limits, LoadedSolver, Startup, Stopwatch
from bench.runners.modules import LoadedModule
from bench.runners.retry import retry_if_flaky
from bench.solvers.solver import Solver
from bench.system import machine
from bench.system.workspace import Workspace
from bench.timing.tables import Pace, Round, TimingFaults, TimingRow, TimingTable

_NO_WARM_UP_SECONDS = 0.03  # a board that takes this long does not notice a cold start
_YARDSTICK_SECONDS = 0.025  # between readings
_GROUPS_PER_CORE = 4  # then the cores are chosen again
_BATCH_SECONDS = 2  # for a whole batch, on top of one board's limit
_ALLOWED_OVERRUN = 20  # times a sample's expected length, on top of one board's limit


def open_sampler(
    tables: Sequence[TimingTable],
    solvers: Mapping[str, LoadedSolver],
    workspace: Workspace,
    threads: int,
) -> "Sampler":
    """A sampler for these solvers, with a real clock and the harness's own two solvers."""

    def own_stopwatch(name: str) -> Stopwatch:
        solver = Solver(name, "plug-in", f"bench.timing.{name}", "", "")
        loaded = LoadedModule(solver, workspace, Limits(threads=threads))
        loaded.stop()
        return loaded.stopwatch()

    smallest = min((table.workload for table in tables), key=lambda workload: workload.cells)
    return Sampler(
        {name: loaded.stopwatch() for name, loaded in solvers.items()},
        own_stopwatch("yardstick"),
        own_stopwatch("idle"),
        warm_up_boards(smallest.cells, smallest.seed),
        TimingFaults(tables),
        monotonic,
    )


class Sampler:
    """Times the rows of tables through their stopwatches, with the yardstick between."""

    def __init__(
        self,
        stopwatches: Mapping[str, Stopwatch],
        yardstick: Stopwatch,
        idle: Stopwatch,
        warm_up: Slice,
        faults: TimingFaults,
        clock: Callable[[], float],
    ) -> None:
        self._stopwatches, self._yardstick, self._warm_up = stopwatches, yardstick, warm_up
        self.faults, self._clock = faults, clock
        self._idle, self._idle_has_started = idle, False
        self._order = random.Random()
        self._cores: Set[int] = frozenset()
        self._warm: set[tuple[TimingTable, TimingRow]] = set()
        self._read_at = -math.inf
        self.process = self.group = -1  # they count the restarts, and the groups of restarts
        self.startups: defaultdict[str, list[Startup]] = defaultdict(list)
        self.readings: list[float] = []  # of the yardstick

    def restart(
        self, names: Iterable[str], group: int, choose_cores: Callable[[], Set[int]]
    ) -> None:
        """Give these solvers fresh processes, all held to the same cores."""
        self.process, self._warm = self.process + 1, set()
        # The slowest go first, so that the cores finish together.
        names = sorted(names, key=lambda name: [-(s.seconds or 0) for s in self.startups[name][:1]])
        stopwatches = [self._stopwatches[name] for name in names]
        if group != self.group:
            self.group, self._read_at = group, -math.inf
            stopwatches.append(self._yardstick)
            if group % _GROUPS_PER_CORE == 0:
                self._cores = choose_cores()
        with ThreadPoolExecutor(min(4, machine.cores())) as pool:
            outcomes = list(pool.map(self._start, stopwatches))
        for name, outcome in zip(names, outcomes, strict=False):
            if isinstance(outcome, CannotRun):
                self._would_not_start(name, outcome)
            else:
                self.startups[name].append(outcome)

    def round(self, table: TimingTable, slices: Mapping[Pace, list[Slice]]) -> Round:
        """Time every row on its slices, in random order, so that noise falls on all alike."""
        cold = [row for row in table.rows if (table, row) not in self._warm]
        self._warm_up_for(table, cold)
        turns = [  # each pace's slices are spread evenly over the round
            ((at + self._order.random()) / len(slices[pace]), pace, boards)
            for pace in slices
            for at, boards in enumerate(slices[pace])
        ]
        seconds = dict.fromkeys(table.rows, 0.0)
        readings = [self._yardstick_now()]
        for _, pace, boards in sorted(turns, key=lambda turn: turn[0]):
            rows = [row for row in table.rows if table.paces[row] == pace]
            for row in self._order.sample(rows, len(rows)):
                if outcome := self.sample(table, row, boards):
                    seconds[row] += outcome.seconds / pace.boards
                    table.unreported_seconds[row] += outcome.seconds_outside - outcome.seconds
            readings.append(self._yardstick_now())
        return Round(self.group, seconds, statistics.geometric_mean(readings))

    def sample(
        self, table: TimingTable, row: TimingRow, boards: Slice, *, weigh: bool = False
    ) -> BatchResult | None:
        """Time one row on one slice and check its answers. None if the row is, or drops, out."""
        if row not in table.rows:
            return None
        stopwatch = self._stopwatches[row.solver]
        overrun = _ALLOWED_OVERRUN * table.estimates.get(row, 0) * (len(boards.batch) - 1)
        if table.workload.mode == "batch":
            overrun += _BATCH_SECONDS
        attempts = count()

        def attempt() -> BatchResult:
            if next(attempts):
                stopwatch.start(self._warm_up.batch, self._cores, self.group)
                stopwatch.time(table.workload.calibration_slice(1).batch, row.mode, overrun)
            return stopwatch.time(boards.batch, row.mode, overrun, weigh=weigh)

        try:
            outcome = retry_if_flaky(attempt)
        except CannotRun as error:
            self._would_not_start(row.solver, error)
            return None
        self._warm.add((table, row))
        if fault := first_fault(outcome, boards.expected):
            finding = Finding(fault, row.mode, boards.chunk, boards.batch, outcome.earlier)
            if self.faults.in_a_sample(table, row, finding):
                self._start(stopwatch)  # for its other tables
                self._warm = {each for each in self._warm if each[1].solver != row.solver}
            return None
        return outcome

    def transport_seconds(self, boards: Slice, mode: Mode) -> float:
        """What a sample of these boards takes, seen from outside, if the solver does nothing."""
        if not self._idle_has_started:
            self._idle_has_started = True
            with suppress(CannotRun):
                self._idle.start(self._warm_up.batch, self._cores, 0)
        outcome = self._idle.time(boards.batch, mode, _BATCH_SECONDS)
        return math.inf if outcome.fault else outcome.seconds_outside

    def startup(self, name: str) -> Startup:
        """What it took to start this solver. Several start at once, so the least time counts."""
        starts = list(self.startups.get(name, []))
        seconds = [each.seconds for each in starts if each.seconds is not None]
        sizes = [each.bytes for each in starts if each.bytes is not None]
        return Startup(
            min(seconds, default=None),
            statistics.median_low(sizes) if sizes else None,
            min(filter(None, (each.overhead_seconds for each in starts)), default=None),
        )

    def noise(self) -> float:
        """By what share the yardstick's time usually moved from one reading to the next."""
        steps = [abs(math.log(after / before)) for before, after in pairwise(list(self.readings))]
        return math.expm1(statistics.fmean(steps)) if steps else 0

    def stop(self) -> None:
        for stopwatch in [*self._stopwatches.values(), self._yardstick, self._idle]:
            stopwatch.stop()

    def _start(self, stopwatch: Stopwatch) -> Startup | CannotRun:
        try:
            return retry_if_flaky(
                lambda: stopwatch.start(self._warm_up.batch, self._cores, self.group)
            )
        except CannotRun as error:
            return error

    def _would_not_start(self, name: str, error: CannotRun) -> None:
        boards = self._warm_up
        self.faults.at_start(name, Finding(error.fault, "call", boards.chunk, boards.batch))

    def _warm_up_for(self, table: TimingTable, rows: list[TimingRow]) -> None:
        """Give the rows an untimed board, since a solver may load more code at a new size."""
        rows = [row for row in rows if table.estimates.get(row, 0) < _NO_WARM_UP_SECONDS]
        if rows and not table.workload.cases:
            boards = table.workload.calibration_slice(1)
            for row in rows:
                self.sample(table, row, boards)

    def _yardstick_now(self) -> float:
        if self._clock() - self._read_at < _YARDSTICK_SECONDS:
            return self.readings[-1]
        outcome = retry_if_flaky(lambda: self._yardstick.time(self._warm_up.batch[:1], "call", 10))
        if outcome.fault:
            raise CannotRun(outcome.fault)
        self.readings.append(outcome.seconds)
        self._read_at = self._clock()
        return outcome.seconds
