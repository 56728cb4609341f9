"""Which table gets the next round, when the processes are replaced, and when to stop."""

import statistics
from collections import Counter
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from itertools import count

from bench.progress import Progress
from bench.timing import cache_detection, stopping
from bench.timing.calibration import calibrate
from bench.timing.sampler import Sampler
from bench.timing.tables import TimingTable

_MOST_PROCESSES = 400
_GROUPS = 16  # that would fill the budget, if starting them were free
_TIMED_FOR = 5  # times as long as a restart within a group takes
_REMEMBERS = (
    "it is much quicker on boards that it has met before, even in a new process, so it seems to "
    "keep answers on disk"
)


@dataclass(frozen=True)
class TimeBudget:
    seconds: float
    fewest_groups: int  # of processes, even when the time has run out
    fail_over: float | None = None  # a slowdown that should be shown or ruled out
    # Further seconds, for tables that would otherwise end without a verdict.
    for_the_gate: float = 0
    for_more_boards: float = 0


@dataclass
class Schedule:
    """The timing loop: it runs rounds, in groups of fresh processes, until the budget ends."""

    tables: Sequence[TimingTable]
    sampler: Sampler
    budget: TimeBudget
    clock: Callable[[], float]
    choose_cores: Callable[[], Set[int]]
    progress: Progress
    _settled: set[TimingTable] = field(default_factory=set)
    _spent: Counter[TimingTable] = field(default_factory=Counter)  # milliseconds
    _need: dict[TimingTable, float] = field(default_factory=dict)
    _forking: float | None = None  # the seconds that a restart within a group takes

    def run(self) -> None:
        self._began = self.clock()
        self._deadline = self._began + self.budget.seconds
        starts = []  # the seconds that each group took to start
        for group in count():
            began = self.clock()
            self._restart(group)
            starts.append(self.clock() - began)
            if group == 0:
                self._deadline -= self._calibrate()
            owed = self.budget.fewest_groups - group - 1  # after this one
            usual_start = statistics.median(starts[1:] or starts)
            self._time_group(group, self._group_seconds(owed, usual_start), usual_start)
            if not self._solvers() or self.sampler.process >= _MOST_PROCESSES:
                break
            if owed <= 0 and not self._wanted(self.clock() + usual_start):
                break
        self._show("trying boards that no solver has met")
        for table in self.tables:
            for name in cache_detection.find_caching_solvers(table, self.sampler):
                self.sampler.faults.leave_out(name, "remembers", _REMEMBERS)

    def _group_seconds(self, owed: int, starting: float) -> float:
        seconds = self.budget.seconds / _GROUPS
        if self.sampler.group:  # the first start is slower than the rest, which may be forks
            seconds = max(seconds, starting)
        if owed > 0:
            return min(seconds, (self._deadline - self.clock()) / (owed + 1))
        return seconds

    def _time_group(self, group: int, seconds: float, starting: float) -> None:
        """Run one group's rounds, replacing its processes a few times if that is cheap."""
        ends = self.clock() + seconds
        while True:
            stint = _TIMED_FOR * (self._forking or starting / 4)
            until = self.clock() + stint if self.clock() + 1.5 * stint < ends else ends
            owed = group < self.budget.fewest_groups
            tables = self._open() if owed else self._wanted(self.clock())
            for table in filter(self._has_its_turn, tables):
                self._round(table)
            # No process takes a board twice, so the user's cases get one round in each.
            while self.clock() < until and (more := self._wanted(self.clock(), cases=False)):
                self._round(max(more, key=self._need.__getitem__))
            began = self.clock()
            is_over = began + stint / 2 >= ends or not self._wanted(began)
            if is_over and (not owed or all(map(self._has_a_round_in_this_group, self._open()))):
                return
            self._restart(group)
            self._forking = self.clock() - began

    def _restart(self, group: int) -> None:
        self._show("starting the solvers")
        self.sampler.restart(self._solvers(), group, self.choose_cores)

    def _has_its_turn(self, table: TimingTable) -> bool:
        """Whether this process is the table's. Tables that share cases must take turns."""
        cases = table.workload.cases
        rivals = [t for t in self._open() if cases and t.workload.cases == cases]
        rivals = [t for t in rivals if {r.solver for r in t.rows} & {r.solver for r in table.rows}]
        return not cases or rivals[self.sampler.process % len(rivals)] is table

    def _has_a_round_in_this_group(self, table: TimingTable) -> bool:
        return bool(table.rounds) and table.rounds[-1].group == self.sampler.group

    def _calibrate(self) -> float:
        """Calibrate every table. Return the seconds that cache detection will need at the end."""
        self._show("sizing the rounds")
        for table in self.tables:
            calibrate(table, self.sampler, self.budget.seconds / len(self.tables), self.clock)
            if table.workload.cases and table.workload.cells <= cache_detection.MOST_DECOY_CELLS:
                for number in range(cache_detection.SLICES):
                    decoy = table.workload.decoy_slice(number, min(table.slice_size, 64))
                    table.first_slices.append(decoy)
                    for row in table.own_rows:
                        self.sampler.sample(table, row, decoy)
        one_slice = sum(t.slice_size * t.estimates[row] for t in self.tables for row in t.own_rows)
        return 2 * cache_detection.FEWEST_TRIALS * one_slice

    def _round(self, table: TimingTable) -> None:
        began, workload = self.clock(), table.workload
        self._show(f"timing {workload.family}, {workload.cells:,} cells")
        slices = table.slices(len(table.rounds))
        table.rounds.append(self.sampler.round(table, slices))
        # The last process must not have met them, or a harmless cache in memory would look guilty.
        if not workload.cases and self.sampler.group < self.budget.fewest_groups - 1:
            table.first_slices += slices[: cache_detection.SLICES - len(table.first_slices)]
        if not table.own_rows:
            return
        table.ratios = stopping.ratios(table)
        if stopping.is_settled(table, self.budget.fail_over):
            self._settled.add(table)
        # A further second narrows an interval most where it is wide and little has been spent.
        self._spent[table] += 1 + round(1000 * (self.clock() - began))
        errors = (ratio.standard_error if table.rounds[1:] else 1 for ratio in table.ratios)
        self._need[table] = statistics.fmean(error**1.5 for error in errors) / self._spent[table]

    def _solvers(self) -> list[str]:
        return list(dict.fromkeys(row.solver for t in self.tables if t.own_rows for row in t.rows))

    def _open(self) -> list[TimingTable]:
        return [table for table in self.tables if table.own_rows and table not in self._settled]

    def _wanted(self, when: float, *, cases: bool = True) -> list[TimingTable]:
        """The tables that should still get rounds at that time."""
        tables, late, limit = self._open(), when - self._deadline, self.budget.fail_over
        if late > 0:
            wanted = (
                stopping.undecided(self.tables, limit) if late < self.budget.for_the_gate else []
            )
            spare = self.budget.for_more_boards - late
            tables = [t for t in tables if t in wanted or 0 < self._seconds_for_boards(t) < spare]
        return [table for table in tables if cases or not table.workload.cases]

    def _seconds_for_boards(self, table: TimingTable) -> float:
        return stopping.boards_lacking(table) * self._spent[table] / 1000 / max(1, table.boards)

    def _show(self, doing: str) -> None:
        self.progress.show(doing, min(0.99, (self.clock() - self._began) / self.budget.seconds))
