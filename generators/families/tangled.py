"""Open rules only: chains, cycles, shared ends, no jumps at all, or no way to the goal."""

import numpy as np

from generators.board import Batch, Board
from generators.dice import State, between, reseed
from generators.lazy import lazy_jit
from generators.rules import Cells

TURNS = 12
OPEN_RULES = True


def boards(key: np.uint64, cells: int, indices: range) -> Batch:
    state = np.zeros(1, np.uint64)
    return Batch.from_boards(Board(cells, *_jumps(state, key, cells, index)) for index in indices)


@lazy_jit(nogil=True)
def _jumps(state: State, key: np.uint64, cells: int, index: int) -> tuple[Cells, Cells]:
    reseed(state, key, index)
    percent_starts = (20, 50, 5, 80, 35, 0, 10)[index % 7]
    longest = (cells, 4, 15)[index % 3]
    percent_ladders = between(state, 0, 70)
    starts, ends = np.empty(cells, np.int32), np.empty(cells, np.int32)
    count = 0
    for start in range(2, cells):
        if between(state, 1, 100) <= percent_starts:
            starts[count] = start
            if between(state, 1, 100) <= percent_ladders:
                ends[count] = between(state, start + 1, min(cells, start + longest))
            else:
                ends[count] = between(state, max(1, start - longest), start - 1)
            count += 1
    order = np.argsort(starts[:count] > ends[:count], kind="mergesort")  # ladders first
    return starts[order], ends[order]
