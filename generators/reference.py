"""The right answer and its route, by a method that no solver under test shares.

`left[c]` is the fewest rolls from cell c. Sweeps from the goal down apply
`left[c] = 1 + min(left[end(c + face)])` until nothing changes. Every value is the length of a real
route, and the last sweep shows that no roll improves on any, which proves them all.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from generators.board import Batch, Board
from generators.rules import FACES, Cells, Numbers

__all__ = ["Roll", "answer", "answers", "route"]

FAR = 2**30  # stands for "no route known"
_WINDOW, _OVERLAP = 1024, 128
_MOST_INTERPRETED = 400  # up to this many cells, sweeping one board beats importing numba

_Sweep = Callable[[int, Cells, Cells, Numbers, Cells, Cells, Numbers], None]


class Roll(NamedTuple):
    face: int
    lands: int
    rests: int  # differs from `lands` when a jump starts there


def answer(board: Board) -> int:
    """The fewest rolls to the goal, or -1."""
    return int(_settle(Batch.from_boards([board]))[0][0])


def answers(batch: Batch) -> Numbers:
    return _settle(batch)[0]


def route(board: Board) -> list[Roll]:
    """One best route, taking the highest face that will do. Empty if there is none."""
    found, end, left = _settle(Batch.from_boards([board]))
    rolls, cell = [], 1
    for _ in range(found[0]):
        reach = range(min(cell + FACES, board.cells), cell, -1)
        lands = next(to for to in reach if left[end[to]] == left[cell] - 1)
        rolls.append(Roll(lands - cell, lands, int(end[lands])))
        cell = rolls[-1].rests
    return rolls


def _settle(batch: Batch) -> tuple[Numbers, Cells, Cells]:
    """Every board's answer, then `end` and `left` for the last board."""
    small = len(batch) * batch.cells <= _MOST_INTERPRETED
    sweep = _sweep if small else compiled_sweep()
    found = np.empty(len(batch), np.int64)
    end, left = np.empty((2, batch.cells + 1), np.int32)
    sweep(batch.cells, batch.starts, batch.ends, batch.offsets, end, left, found)
    return found, end, left


@cache
def compiled_sweep() -> _Sweep:
    from generators.jit import jit

    return jit(nogil=True)(_sweep)


def _sweep(
    goal: int, starts: Cells, ends: Cells, offsets: Numbers, end: Cells, left: Cells, found: Numbers
) -> None:
    for board in range(len(found)):
        for cell in range(goal + 1):
            end[cell], left[cell] = cell, FAR
        for jump in range(offsets[board], offsets[board + 1]):
            end[starts[jump]] = ends[jump]
        left[goal] = 0

        # Each snake on a route costs one more sweep. Settling a window of cells before moving
        # down keeps that cost local on a long board with many short snakes.
        top, changed = goal, False
        while True:
            bottom = max(1, top - _WINDOW)
            a = b = c = d = e = f = FAR  # what is left after faces 1 to 6
            gained = 0
            for cell in range(min(top + FACES, goal), bottom, -1):
                a, b, c, d, e, f = left[end[cell]], a, b, c, d, e
                best = min(left[cell - 1], 1 + min(f, e, d, c, b, a))
                gained |= left[cell - 1] - best
                left[cell - 1] = best
            if gained:
                changed = True
            elif bottom > 1:
                top = bottom + _OVERLAP
            elif changed and top < goal:
                top, changed = goal, False
            else:
                break
        found[board] = left[1] if left[1] < FAR else -1
