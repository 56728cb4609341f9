"""Which solvers run in which heats, and for how many rounds."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from time import monotonic

import numpy as np

from bench.progress import Progress
from bench.results.schema import Failure, LeftOut, Mode, Timing
from bench.runners.interface import Limits, Runner, Solver, Startup
from bench.runners.opening import open_runner
from bench.runners.workspace import Workspace
from bench.timing import heats
from bench.timing.measure import Stopwatch
from bench.timing.rows import Row
from bench.timing.standings import Standings
from generators.rules import CONTEST_CELLS

_YARDSTICK = Solver("yardstick", "built-in", "bench.timing.yardstick", "")
_MOST_NOISE = 0.2


@dataclass(frozen=True)
class Budget:
    seconds: float  # for the whole run, check included
    fewest_rounds: int  # even when time has run out
    full_rounds: int  # in which every row runs
    most_rounds: int
    seconds_a_round: float  # shared out among the rows; most use far less than their share


THOROUGH = Budget(seconds=38, fewest_rounds=3, full_rounds=5, most_rounds=24, seconds_a_round=6)
QUICK = Budget(seconds=11.5, fewest_rounds=2, full_rounds=3, most_rounds=6, seconds_a_round=1)


@dataclass(frozen=True)
class Course:
    family: str
    sizes: Sequence[int]
    seed: int
    baseline: str
    quick: bool
    threads: int


class Schedule:
    """Its results can be read at any time, and hold the rounds finished so far."""

    def __init__(self, runners: dict[str, Runner], course: Course, workspace: Workspace) -> None:
        self._course, self._budget = course, QUICK if course.quick else THOROUGH
        self._rows = list(_entries(runners, course))
        allowance = self._budget.seconds_a_round / max(30, len(self._rows))
        yardstick = open_runner(_YARDSTICK, workspace, Limits(threads=course.threads))
        rehearsal = heats.rehearsal(min(course.sizes), course.seed)
        self._stopwatch = Stopwatch(runners, yardstick, rehearsal, allowance)
        self.boards_hash = ""

    def run(self, progress: Progress, seconds_checking: float) -> None:
        budget = self._budget
        # A long check, as when compiling for the first time, does not eat the time for timing.
        seconds = max(budget.seconds - seconds_checking, 0.6 * budget.seconds)
        progress.show("making boards", 0)
        self.boards_hash = heats.digest_all(list(dict.fromkeys(row.heat for row in self._rows)))
        began, seconds_a_row = monotonic(), 0.0
        for number in range(budget.most_rounds):
            rows = self._due(number)
            round_began = monotonic()
            expected_end = round_began - began + seconds_a_row * (len(rows) + 1)
            if not rows or (number >= budget.fewest_rounds and expected_end > seconds):
                break

            def advance(done: float, number: int = number) -> None:
                by_time = (monotonic() - began) / seconds
                by_rounds = (number + done) / budget.fewest_rounds
                progress.show(f"timing, round {number + 1}", min(by_time, by_rounds, 0.99))

            self._stopwatch.run_round(number, rows, advance)
            seconds_a_row = (monotonic() - round_began) / (len(rows) + 1)
            progress.step(f"timed round {number + 1}")

    def _due(self, number: int) -> list[Row]:
        """Every row at first; then those in doubt, each beside its heat's baseline."""
        rows = [row for row in self._rows if self._stopwatch.is_running(row)]
        if number < self._budget.full_rounds:
            return rows
        standings = self._standings()
        wanted = {row for each in standings for row in each.in_doubt()}
        if not self._course.quick and (not wanted or number % 2):
            wanted |= {row for each in standings for row in each.imprecise()}
        open_heats = {row.heat for row in wanted}
        baseline = self._course.baseline
        return [r for r in rows if r in wanted or (r.solver == baseline and r.heat in open_heats)]

    @property
    def failures(self) -> dict[str, Failure]:
        return self._stopwatch.failures

    def startups(self) -> dict[str, Startup]:
        """The median over each solver's processes."""
        medians = {}
        for name, seen in dict(self._stopwatch.startups).items():
            seconds = [each.seconds for each in seen if each.seconds is not None]
            sizes = [each.bytes for each in seen if each.bytes is not None]
            medians[name] = Startup(
                statistics.median(seconds) if seconds else None,
                statistics.median_low(sizes) if sizes else None,
            )
        return medians

    def timings(self) -> list[Timing]:
        seconds = {name: startup.seconds or 0 for name, startup in self.startups().items()}
        return [timing for each in self._standings() for timing in each.timings(seconds)]

    def left_out(self) -> list[LeftOut]:
        return [
            LeftOut(
                solver=r.solver,
                mode=r.mode,
                family=r.heat.family,
                cells=r.heat.cells,
                reason=r.left_out,
            )
            for r in self._rows
            if r.left_out and not r.stands_in and r.solver not in self.failures
        ]

    def warnings(self) -> list[str]:
        rounds = [pairs for row in self._rows for pairs in list(row.rounds.values())]
        steps = [
            step for pairs in rounds for step in np.diff(np.log([stick for _, stick in pairs]))
        ]
        noise = float(np.expm1(np.mean(np.abs(steps)))) if steps else 0
        if noise <= _MOST_NOISE:
            return []
        return [
            f"The machine is noisy: the time of fixed work moved by {noise:.0%} from one sample to "
            "the next, so small differences will be inconclusive. Close other programs, plug in a "
            "laptop, and time fewer solvers or sizes in one run."
        ]

    def _standings(self) -> list[Standings]:
        rows = (row for row in self._rows if row.solver not in self.failures)
        by_heat = groupby(rows, key=lambda row: row.heat)
        return [Standings(list(each), self._course.baseline) for _, each in by_heat]


def _entries(runners: dict[str, Runner], course: Course) -> Iterator[Row]:
    """Programs read only the contest's boards, so are timed at 100 cells alone."""
    tables: list[tuple[Mode, int]] = [("call", cells) for cells in course.sizes]
    tables += [("batch", cells) for cells in course.sizes if cells <= heats.MOST_BATCH_CELLS]
    tables += [("program", CONTEST_CELLS)]
    for mode, cells in tables:
        if not any(mode in runner.modes for runner in runners.values()):
            continue
        heat = heats.heat(mode, course.family, cells, course.seed, quick=course.quick)
        for name, runner in runners.items():
            if mode in runner.modes or (name == course.baseline and "call" in runner.modes):
                row = Row(name, heat, mode if mode in runner.modes else "call")
                if cells > (runner.max_cells or cells):
                    row.left_out = f"its MAX_CELLS is {runner.max_cells:,}"
                yield row
