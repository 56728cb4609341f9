"""Find the boards on which a solver is slowest, and confirm them in fresh processes."""

import random
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from statistics import median

import numpy as np

from bench.boards.chunks import GeneratedChunk
from bench.boards.mutation import move_jump, tile
from bench.boards.plan import Plan
from bench.boards.traits import TRAITS
from bench.diagnose.first_sight import FirstSight
from bench.diagnose.fuzzer import TIME, TOTAL, Costs, Fuzzer
from bench.diagnose.line_counts import LineCounter
from bench.results.schema import Trait, Worst
from bench.runners.interface import Fault, LoadedSolver
from bench.stats.ratio import Values
from generators import Board, families, reference, text
from generators.rules import CONTEST_CELLS

_SHARE_FOR_SEARCHING = 0.7
_FINALISTS = 4  # by each measure
_MOST_TYPICAL_BOARDS = 15
_PROCESSES, _FEWEST_PROCESSES = 9, 3
_COUNTING_SECONDS = 0.5  # a board that takes longer to count is costly enough
_MOST_TRIES_AT_A_COPY = 50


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
        self._dice = random.Random(plan.seed)
        # No process may meet a board twice, so a second look needs processes of its own.
        self._first_look, self._second_look = (
            [FirstSight(each, self._cells, plan.seed) for each in sides] for _ in range(2)
        )
        count = max(3, min(_MOST_TYPICAL_BOARDS, 300_000 // self._cells))
        self.typical = list(
            GeneratedChunk("uniform", self._cells, plan.seed, "contest", 0, count).load()[0]
        )
        self._slowest = 0.0
        self._fuzzer: Fuzzer | None = None
        self._confirmed_boards: list[Board] = []

    def run(
        self, counter: LineCounter | None, seconds: float, show: Callable[[float], None]
    ) -> Worst:
        """Search for so many seconds. Raises SolverFailed at a wrong answer, crash or limit."""
        everyone = [*self._first_look, *self._second_look]
        try:
            for each in everyone:
                each.restart(0)
            began = self._clock()  # only now, since a slow start must not eat the search's time

            def share_spent() -> float:
                show((self._clock() - began) / seconds)
                return (self._clock() - began) / (seconds * _SHARE_FOR_SEARCHING)

            plan, measure = self._plan, partial(self._costs, counter)
            fuzzer = self._fuzzer = Fuzzer(measure, plan.allows, self._dice, plan.keeps_jumps_apart)
            fuzzer.run(self._seeds(), share_spent)
            finalists = fuzzer.finalists(_FINALISTS)
            return self._confirmed(finalists, fuzzer.tried, lambda: self._clock() > began + seconds)
        finally:
            for each in everyone:
                each.stop()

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

    def _costs(self, counter: LineCounter | None, board: Board) -> Costs:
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
            score = _score(_times(self._first_look, board))
            if score > 0.8 * self._slowest:  # it would count, so it must not be a fluke
                score = min(score, _score(_times(self._second_look, board)))
                self._slowest = max(self._slowest, score)
            costs[TIME] = score
        return costs

    def _confirmed(self, finalists: list[Board], tried: int, is_late: Callable[[], bool]) -> Worst:
        """Time the finalists again, each once in each of several fresh processes.

        A process first meets near copies of them, which load any code that only such boards need.
        """
        boards, by_process = list(dict.fromkeys([*finalists, *self.typical])), []
        copies = [copy for board in finalists for copy in self._near_copy(board, boards)]
        for process in range(_PROCESSES):
            if process >= _FEWEST_PROCESSES and is_late():
                break
            for each in self._first_look:
                each.restart(1 + process)
            for copy in copies if self._sides[0].in_process else ():
                _times(self._first_look, copy)
            shuffled = self._dice.sample(boards, len(boards))
            found = {board: _times(self._first_look, board) for board in shuffled}
            by_process.append([found[board] for board in [*finalists, *self.typical]])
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

    def _near_copy(self, board: Board, taken: Collection[Board]) -> list[Board]:
        """A valid board that differs from this one in a single jump, if one can be found."""
        jumps = list(board.jumps.items()) or [(2, self._cells - 1)]
        tries = (move_jump(jumps, self._cells, self._dice) for _ in range(_MOST_TRIES_AT_A_COPY))
        fitting = (each for each in tries if each not in taken and self._plan.allows(each))
        return list(islice(fitting, 1))


def _times(processes: Sequence[FirstSight], board: Board) -> list[float]:
    return [each.seconds(board) for each in processes]


def _score(times: Sequence[float] | Values) -> float:
    """The time, or with a baseline how many times as long it takes."""
    return float(times[0] / times[1] if len(times) > 1 else times[0])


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
