"""Work out which of a program's values mean "cell" and "rolls".

Every way to read a place is tried. The right way gives steps that fit together: each agrees with
the reference, or follows by one roll from another of them. That holds even of a faulty search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product
from math import isqrt

from bench.diagnose.steps.trace import NEVER, Event, Trace

_FEWEST_CELLS = 6
_FITTING, _AGREEING = 0.75, 0.25  # shares of the cells that a reading gives a count


@dataclass(frozen=True)
class Step:
    time: int
    place: int
    cell: int
    rolls: int


@dataclass(frozen=True)
class Interpretation:
    place: int
    cell: tuple[int, ...]  # one operand, or a row and a column
    first_cell: int  # what the program calls cell 1
    rolls: int  # an operand, or after the operands a loop whose turns are the rolls
    no_rolls: int  # what that holds before the first roll

    def steps(self, trace: Trace) -> Iterator[Step]:
        cells = trace.board.cells
        for event in trace.events[self.place]:
            cell, count = self._cell(event, cells), (event.values + event.turns)[self.rolls]
            if cell and count is not None and 1 < cell <= cells and abs(count) <= cells:
                yield Step(event.time, self.place, cell, count - self.no_rolls)

    def _cell(self, event: Event, cells: int) -> int | None:
        row, column = event.values[self.cell[0]], event.values[self.cell[-1]]
        if row is None or column is None:
            return None
        if len(self.cell) == 1:
            return row + 1 - self.first_cell
        side = isqrt(cells)
        up = side - 1 - row  # LeetCode's zigzag
        return up * side + (side - column if up % 2 else column + 1)


def interpret(traces: Sequence[Trace]) -> list[Interpretation]:
    """Choose the best reading of each place. A rare place is fitted to the others' steps."""
    found: list[Interpretation] = []
    for _ in range(2):
        known = [_least(step for each in found for step in each.steps(t)) for t in traces]
        for place in {place for t in traces for place in t.events} - {r.place for r in found}:
            fits = {each: _fit(each, traces, known) for each in _possible(place, traces)}
            best = max(fits, key=fits.__getitem__, default=None)
            if best and fits[best][0] >= _FITTING and fits[best][1] >= _AGREEING:
                found.append(best)
    return found


def steps(found: Sequence[Interpretation], trace: Trace) -> list[Step]:
    return sorted((step for each in found for step in each.steps(trace)), key=lambda s: s.time)


def _possible(place: int, traces: Sequence[Trace]) -> Iterator[Interpretation]:
    for event in [event for trace in traces for event in trace.events[place][:1]][:1]:
        operands = range(len(event.values))
        cells = [((at,), first) for at in operands for first in (1, 0)]
        grids = [(pair, 1) for pair in permutations(operands, 2) if pair[1] == pair[0] + 1]
        counts = range(len(event.values + event.turns))
        for (cell, first), rolls, no_rolls in product([*cells, *grids], counts, (0, 1, -1)):
            if rolls not in cell:
                yield Interpretation(place, cell, first, rolls, no_rolls)


def _least(found: Iterator[Step]) -> dict[int, int]:
    least = {1: 0}
    for step in found:
        least[step.cell] = min(step.rolls, least.get(step.cell, NEVER))
    return least


def _fit(
    reading: Interpretation, traces: Sequence[Trace], known: Sequence[dict[int, int]]
) -> tuple[float, float]:
    """The shares of its cells that fit, and that agree with the reference."""
    cells = fitting = agreeing = 0
    for trace, others in zip(traces, known, strict=True):
        least = _least(reading.steps(trace))
        following = {
            (to, rolls + 1)
            for cell, rolls in [*least.items(), *others.items()]
            for roll in trace.rolls_from(cell)
            for to in roll
        }
        for cell, rolls in list(least.items())[1:]:
            agrees = rolls in (trace.rests.get(cell), trace.lands.get(cell))
            is_plausible = rolls <= 2 + cell // 4
            cells, agreeing = cells + 1, agreeing + agrees
            fitting += agrees or (is_plausible and (cell, rolls) in following)
        if cells > 10 * _FEWEST_CELLS and fitting < cells / 2:
            break
    return (fitting / cells, agreeing / cells) if cells >= _FEWEST_CELLS else (0, 0)
