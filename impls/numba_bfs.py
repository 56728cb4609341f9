"""The textbook breadth-first search with an array for a queue, compiled by numba."""

from collections.abc import Callable
from functools import cache

import numba
import numpy as np
from numpy.typing import NDArray

from generators import Batch, Board
from generators.jit import jit

# Cells are unsigned, which spares numba its test for a negative index on every access.
Table = NDArray[np.uint32]
Jumps = NDArray[np.int32]


def solve(board: Board) -> int:
    return _machine_code()(board.cells, board.starts, board.ends)


def solve_batch(batch: Batch) -> NDArray[np.int64]:
    return _solve_each(batch.cells, batch.starts, batch.ends, batch.offsets)


@cache
def _machine_code() -> Callable[[int, Jumps, Jumps], int]:
    """`_solve` without numba's look at its arguments' types, which slows a small board's call."""
    if numba.config.DISABLE_JIT:
        return _solve
    jumps = numba.types.Array(numba.int32, 1, "C", readonly=True)  # as on every Board
    return _solve.compile((numba.int64, jumps, jumps))  # type: ignore[attr-defined, no-any-return]


@jit()
def _solve(goal: int, starts: Jumps, ends: Jumps) -> int:
    return _search(goal, starts, ends, np.empty((3, goal + 1), np.uint32))


@jit()
def _solve_each(
    goal: int, starts: Jumps, ends: Jumps, offsets: NDArray[np.int64]
) -> NDArray[np.int64]:
    answers = np.empty(len(offsets) - 1, np.int64)
    tables = np.empty((3, goal + 1), np.uint32)
    for board in range(len(answers)):
        low, high = offsets[board], offsets[board + 1]
        answers[board] = _search(goal, starts[low:high], ends[low:high], tables)
    return answers


@jit(inline="always")
def _search(goal: int, starts: Jumps, ends: Jumps, tables: Table) -> int:
    end, depth, queue = tables[0], tables[1], tables[2]  # depth is rolls + 1, and 0 when unseen
    for cell in range(goal + 1):
        end[cell], depth[cell] = cell, 0
    for jump in range(len(starts)):
        end[np.uint32(starts[jump])] = ends[jump]

    queue[0] = depth[1] = 1
    head, tail = 0, 1
    while head < tail:
        cell = queue[np.uint32(head)]
        head += 1
        rolls = depth[cell]
        for face in range(1, 7):  # no roll passes the goal: a smaller face would have hit it
            rests = end[np.uint32(cell + face)]
            if not depth[rests]:
                if rests == goal:
                    return int(rolls)
                depth[rests] = rolls + 1
                queue[np.uint32(tail)] = rests
                tail += 1
    return -1
