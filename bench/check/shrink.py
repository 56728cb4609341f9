"""Make a failing board simpler. Simpler means fewer jumps; the rest keep their order."""

from collections.abc import Callable
from time import monotonic

import numpy as np

from generators import Board, contest


def shrink(
    board: Board, still_fails: Callable[[Board], bool], seconds: float
) -> tuple[Board, bool]:
    """The simplest failing board found in time, and whether no one jump can be removed from it.

    A board that obeys the contest's rules shrinks only to boards that obey them.
    """
    deadline = monotonic() + seconds
    strict = contest.broken_rule(board, any_size=True) is None
    width = max(1, len(board.starts) // 2)
    while True:
        # Invariant: `board` fails. Try removing each run of `width` jumps.
        at, jumps_before = 0, len(board.starts)
        while at < len(board.starts):
            if monotonic() > deadline:
                return board, False
            run = slice(at, at + width)
            simpler = Board(board.cells, np.delete(board.starts, run), np.delete(board.ends, run))
            allowed = not strict or contest.broken_rule(simpler, any_size=True) is None
            if allowed and still_fails(simpler):
                board = simpler
            else:
                at += width
        # Removing one jump can free another that was needed before, so end only on an idle pass.
        if width == 1 and len(board.starts) == jumps_before:
            return board, True
        width = max(1, min(width, len(board.starts)) // 2)
