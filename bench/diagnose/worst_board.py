"""Find the boards on which a solver is slowest, and confirm them by fresh, repeated timing."""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest
from statistics import median

import numpy as np

from bench.boards.chunks import Case, GeneratedChunk
from bench.boards.mutation import tile
from bench.boards.plan import Plan
from bench.boards.traits import TRAITS
from bench.boards.workload import warm_up_boards
from bench.diagnose.fuzzer import TIME, TOTAL, Costs, Fuzzer
from bench.diagnose.line_counts import LineCounter
from bench.results.schema import Trait, Worst
from bench.runners.findings import Finding, first_fault
from bench.runners.interface import CannotRun, Fault, LoadedSolver, Stopwatch, usual_mode
from bench.runners.retry import retry_if_flaky
from generators import Batch, Board, families, reference, text
from generators.rules import CONTEST_CELLS

_SHARE_FOR_SEARCHING = 0.7
_FINALISTS = 4  # by each measure
_MOST_TYPICAL_BOARDS = 15
_PROCESSES, _FEWEST_PROCESSES = 5, 3
_SAMPLE_SECONDS = 200e-6  # a quicker board is repeated to fill this
_COUNTING_SECONDS = 0.5  # a board that takes longer to count is costly enough


class SolverFailed(Exception):
    """The solver, or its baseline, failed on a board of the search."""

    def __init__(self, loaded: LoadedSolver, finding: Finding) -> None:
        self.loaded, self.finding = loaded, finding


class WorstBoardSearch:
    """The search of `worst`. `sides` holds the solver, and then any baseline."""

    def __init__(
        self,
        sides: Sequence[LoadedSolver],
        plan: Plan,
        clock: Callable[[], float],
    ) -> None:
        self._sides, self._plan, self._clock = sides, plan, clock
        (self._cells,) = plan.sizes
        self._stopwatches: list[Stopwatch] = [each.stopwatch() for each in self._sides]
        count = max(3, min(_MOST_TYPICAL_BOARDS, 300_000 // self._cells))
        self.typical = list(
            GeneratedChunk("uniform", self._cells, plan.seed, "contest", 0, count).load()[0]
        )
        self._repeats, self._slowest = [1] * len(self._sides), 0.0
        self._fuzzer: Fuzzer | None = None
        self._confirmed_boards: list[Board] = []

    def run(
        self, counter: LineCounter | None, seconds: float, show: Callable[[float], None]
    ) -> Worst:
        """Search for so many seconds. Raises SolverFailed at a wrong answer, crash or limit."""
        began = self._clock()

        def share_spent() -> float:
            show((self._clock() - began) / seconds)
            return (self._clock() - began) / (seconds * _SHARE_FOR_SEARCHING)

        try:
            self._restart(0)
            typical = np.median([self._times(board) for board in self.typical[:5]], axis=0)
            self._repeats = [int(np.clip(_SAMPLE_SECONDS / each, 1, 200)) for each in typical]
            dice, strict = random.Random(self._plan.seed), self._plan.keeps_jumps_apart
            fuzzer = Fuzzer(lambda b: self._costs(b, counter), self._plan.allows, dice, strict)
            self._fuzzer = fuzzer
            fuzzer.run(self._seeds(), share_spent)
            finalists = fuzzer.finalists(_FINALISTS)
            return self._confirmed(finalists, fuzzer.tried, lambda: self._clock() > began + seconds)
        finally:
            for stopwatch in self._stopwatches:
                stopwatch.stop()

    def slowest(self) -> list[Board]:
        """The boards that it has confirmed, or else its finalists so far. Any thread may ask."""
        return self._confirmed_boards or (
            self._fuzzer.finalists(_FINALISTS) if self._fuzzer else []
        )

    def _seeds(self) -> Iterator[Board]:
        """Every family, and on a large board the 100-cell families again and again."""
        plan, cells = self._plan, self._cells
        if cells <= 4 * CONTEST_CELLS:
            yield from (board for chunk in plan.generated("program") for board in chunk.load()[0])
            return
        own = [
            GeneratedChunk(name, cells, plan.seed, plan.rules, 0, 3)
            for name in families.having_size(cells)
        ]
        own += [GeneratedChunk("tangled", cells, plan.seed, "open", 0, 7)] * (plan.rules == "open")
        small = (families.generate(name, seed=plan.seed)[0] for name in families.having_size(100))
        rows = zip_longest(*(chunk.load()[0] for chunk in own))
        yield from filter(None, chain(next(rows), (tile(b, cells) for b in small), *rows))

    def _costs(self, board: Board, counter: LineCounter | None) -> Costs:
        """Count and time a board. A program's time is mostly its start, so counts stand in."""
        costs: dict[Hashable, float] = {}
        counts = counter.count(board, _COUNTING_SECONDS) if counter else None
        if isinstance(counts, Fault):
            costs[TOTAL] = float("inf")
        elif counts:
            run = np.flatnonzero(counts.hits)
            costs = {
                **dict(zip(run.tolist(), counts.hits[run], strict=True)),
                TOTAL: counts.hits.sum(),
            }
        if self._sides[0].in_process or counts is None or isinstance(counts, Fault):
            score = _score(self._times(board))
            if score > 0.8 * self._slowest:  # it would count, so it must not be a fluke
                score = min(score, _score(self._times(board)))
                self._slowest = max(self._slowest, score)
            costs[TIME] = score
        return costs

    def _confirmed(self, finalists: list[Board], tried: int, is_late: Callable[[], bool]) -> Worst:
        """Time the finalists in fresh processes, twice in each so that no first call counts."""
        boards, by_process = [*finalists, *self.typical], []
        for process in range(_PROCESSES):
            if process >= _FEWEST_PROCESSES and is_late():
                break
            self._restart(1 + process)
            first, again = ([self._times(board) for board in boards] for _ in range(2))
            by_process.append(np.minimum(first, again))
        times = np.median(by_process, axis=0)  # a row for each board, a column for each side
        typical = np.median(times[len(finalists) :], axis=0)
        order = sorted(range(len(finalists)), key=lambda at: -_score(times[at]))
        near = [finalists[at] for at in order if _score(times[at]) > _score(times[order[0]]) / 2]
        has_baseline, its = len(self._sides) > 1, times[order[0]]
        worst = Worst(
            board=text.write(near[0]),
            seconds=float(its[0]),
            times_typical=float(its[0] / typical[0]),
            baseline_seconds=float(its[1]) if has_baseline else None,
            typical_baseline_seconds=float(typical[1]) if has_baseline else None,
            tried=tried,
            runners_up=len(near) - 1,
            traits=list(_shared_traits(near, self.typical)),
        )
        self._confirmed_boards = near
        return worst

    def _restart(self, group: int) -> None:
        warm_up = warm_up_boards(self._cells, self._plan.seed).batch
        for stopwatch in self._stopwatches:
            retry_if_flaky(partial(stopwatch.start, warm_up, frozenset(), group))

    def _times(self, board: Board) -> list[float]:
        return [self._time(side, board) for side in range(len(self._sides))]

    def _time(self, side: int, board: Board) -> float:
        loaded, stopwatch = self._sides[side], self._stopwatches[side]
        mode, right = usual_mode(loaded), reference.answer(board)
        for count in dict.fromkeys([1, self._repeats[side]]):
            batch = Batch.from_boards([board] * count)
            outcome = retry_if_flaky(partial(stopwatch.time, batch, mode, 0))
            if fault := first_fault(outcome, np.full(count, right)):
                if fault.verdict == "unavailable":
                    raise CannotRun(fault)
                case = Case(board, "a board of the search", "search")
                raise SolverFailed(loaded, Finding(fault, mode, case, batch, outcome.earlier))
            if outcome.seconds > _SAMPLE_SECONDS:
                break
        return max(1e-12, outcome.seconds / count)


def _score(times: Sequence[float]) -> float:
    """The time, or with a baseline how many times as long it takes."""
    return times[0] / times[1] if len(times) > 1 else times[0]


def _shared_traits(boards: list[Board], typical: list[Board]) -> Iterator[Trait]:
    """The traits in which every one of the boards goes beyond every typical one."""
    found, usual = (
        [(board, reference.route(board)) for board in each] for each in (boards, typical)
    )
    for kind, trait in TRAITS.items():
        least = min(trait.measure(*each) for each in found)
        values = [trait.measure(*each) for each in usual]
        if least > max(values):
            yield Trait(kind=kind, least=least, typical=round(median(values)))
