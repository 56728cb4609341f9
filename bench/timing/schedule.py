"""The timing loop: groups of fresh processes, in each of which the open tables take turns."""

import statistics
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from itertools import count

from bench.progress import Progress
from bench.timing import audit, pacing, stopping
from bench.timing.budget import TimeBudget
from bench.timing.calibration import calibrate
from bench.timing.sampler import Sampler
from bench.timing.tables import TimingTable

_MOST_PROCESSES = 400
_AUDIT_SECONDS = 1  # roughly
_TIMED_FOR = 2  # times as long as it takes to fork the processes again, before that is done


@dataclass
class Schedule:
    tables: Sequence[TimingTable]
    sampler: Sampler
    budget: TimeBudget
    clock: Callable[[], float]
    choose_cores: Callable[[], Set[int]]
    progress: Progress
    on_rounds: Callable[[], None] = lambda: None  # is called whenever there are new times to show
    _group_starts: list[float] = field(default_factory=list)  # the seconds that each took
    _fork_seconds: float = 0  # that a restart within a group takes

    def run(self) -> None:
        began = self.clock()
        self._deadline = began + self.budget.seconds
        self._start_group(0)
        self.progress.show("sizing the rounds", 0)
        calibrate(self.tables, self.sampler, self.clock, self.budget.slow_board_seconds)
        starts = (self.budget.fewest_groups - 1) * self._start_seconds()
        spare = began + self.budget.aim - self.clock() - starts - _AUDIT_SECONDS
        rounds = pacing.set_paces(self.tables, self.budget, spare)
        audit.give_decoys(self.tables, self.sampler)

        tables = self._with_rows()
        for group in count(1):
            self._time_group(tables, rounds)
            self.on_rounds()
            tables = self._with_rows() if group < self.budget.fewest_groups else self._open(tables)
            if not tables:
                break
            self._start_group(group)

        self.progress.show("trying boards that no solver has met", 1)
        audit.audit(self._with_rows(), self.sampler)

    def _start_group(self, group: int) -> None:
        self.progress.show("starting the solvers", 0)
        self._group_starts.append(self._restart(group))

    def _time_group(self, tables: Sequence[TimingTable], fewest_rounds: int) -> None:
        """Give the tables rounds in turn, with new forks between them if the group is long."""
        group, forked = self.sampler.group, self.clock()
        laps = max(fewest_rounds, *(len(_sharing_cases(table, tables)) for table in tables), 1)
        seconds = self._group_seconds(tables)
        ends = self.clock() + seconds
        self._announce(max(seconds, laps * sum(map(pacing.round_seconds, tables))))
        for number in count(1):
            for table in tables:
                if table.own_rows and self._has_its_turn(table, tables):
                    self._round(table)
            if not any(t.own_rows for t in tables) or (number >= laps and self.clock() >= ends):
                return
            if not group:
                self.on_rounds()
            # No process takes a board twice, so the user's cases get one round in each.
            has_cases = any(table.workload.cases for table in tables)
            is_due = self.clock() > forked + _TIMED_FOR * self._fork_seconds
            if has_cases or (group and number >= laps and is_due):
                self._fork_seconds = self._restart(group)
                forked = self.clock()

    def _group_seconds(self, tables: Sequence[TimingTable]) -> float:
        """As long as a group takes to start, or longer once only boards are lacking."""
        is_late = self.clock() > self._deadline and self.sampler.group >= self.budget.fewest_groups
        lacking = sum(map(stopping.seconds_for_rare_boards, tables)) if is_late else 0
        return max(self._start_seconds(), lacking / 2)

    def _announce(self, group_seconds: float) -> None:
        """Tell the progress bar how long is left, if a group is timed for so many seconds."""
        owed = max(0, self.budget.fewest_groups - self.sampler.group - 1)
        first_pass = group_seconds + owed * (group_seconds + self._start_seconds())
        left = self._deadline - self.clock()
        if left < 0 and self.sampler.group >= self.budget.fewest_groups:
            left += self.budget.overtime
        self.progress.expect(max(first_pass, left) + _AUDIT_SECONDS)

    def _round(self, table: TimingTable) -> None:
        workload = table.workload
        self.progress.show(f"timing {workload.family}, {workload.cells:,} cells", 0)
        slices = table.next_slices()
        table.rounds.append(self.sampler.round(table, slices))
        # The last process must not have met them, or a harmless cache in memory would look guilty.
        if not workload.cases and self.sampler.group < self.budget.fewest_groups - 1:
            audit.keep_slices(table, slices)

    def _restart(self, group: int) -> float:
        """Give every solver a fresh process, and return the seconds that this took."""
        began = self.clock()
        names = dict.fromkeys(row.solver for table in self._with_rows() for row in table.rows)
        self.sampler.restart(names, group, self.choose_cores)
        return self.clock() - began

    def _start_seconds(self) -> float:
        """What a group takes to start. The first is left out, since later ones may be forks."""
        return statistics.fmean(self._group_starts[1:] or [self._group_starts[0] / 3])

    def _has_its_turn(self, table: TimingTable, tables: Sequence[TimingTable]) -> bool:
        sharing = _sharing_cases(table, tables)
        return not sharing or sharing[self.sampler.process % len(sharing)] is table

    def _with_rows(self) -> list[TimingTable]:
        return [table for table in self.tables if table.own_rows]

    def _open(self, tables: Sequence[TimingTable]) -> list[TimingTable]:
        """Those of the tables that should get another group, now that the first pass is over."""
        budget = self.budget
        if self.sampler.process >= _MOST_PROCESSES:
            return []
        late = self.clock() + 2 * self._start_seconds() - self._deadline
        tables = [table for table in tables if table.own_rows]
        unsettled = [table for table in tables if not stopping.is_settled(table, budget)]
        if late < -budget.seconds * (1 - budget.steady_share):
            return [t for t in tables if t in unsettled or not stopping.is_steady(t)]
        if late <= 0:
            return unsettled
        in_doubt = stopping.worth_overtime(self._with_rows(), budget.fail_over)
        return [
            table
            for table in unsettled
            if (late < budget.overtime and table in in_doubt)
            or 0 < stopping.seconds_for_rare_boards(table) < budget.for_rare_boards - late
        ]


def _sharing_cases(table: TimingTable, tables: Sequence[TimingTable]) -> list[TimingTable]:
    """The tables that give this one's cases to any of its solvers, and so must take turns."""
    cases, solvers = table.workload.cases, {row.solver for row in table.rows}
    return [
        other
        for other in tables
        if cases and other.workload.cases == cases and solvers & {row.solver for row in other.rows}
    ]
