"""Breadth-first search with the frontier as a numpy vector.

On a deep board the cost is the number of numpy calls for each level, so a level makes few. A batch
lays its boards end to end, five spare cells after each, and runs one frontier across them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from generators import Batch, Board

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

# Work goes in parts that stay in the processor's cache.
FRONTIER_AT_ONCE, CELLS_AT_ONCE = 2**13, 2**16
_PLACES = np.arange(6 * FRONTIER_AT_ONCE, dtype=np.uint16)
_SIX_CELLS = np.dtype((np.void, 6 * np.dtype(np.intp).itemsize))


def solve(board: Board) -> int:
    goal = board.cells
    end = np.arange(goal + 6)
    end[board.starts] = board.ends
    end[goal:] = goal  # a face that passes the goal repeats one that hits it
    moves, fresh, scratch = _tables(end)
    frontier, rolls = np.array([1]), 0
    while len(frontier):
        if len(frontier) > FRONTIER_AT_ONCE and frontier.max() + 6 >= goal:
            return rolls + 1  # the last level is often the widest, and need not be made
        frontier, rolls = _roll(frontier, moves, fresh, scratch), rolls + 1
        if not fresh[goal]:
            return rolls
    return -1


def solve_batch(batch: Batch) -> NDArray[np.int64]:
    step = max(1, CELLS_AT_ONCE // batch.cells)
    return np.concatenate([_together(batch[at : at + step]) for at in range(0, len(batch), step)])


def _together(batch: Batch) -> NDArray[np.int64]:
    count, goal, stride = len(batch), batch.cells, batch.cells + 6
    bases = np.arange(count) * stride
    base_of_jump = np.repeat(bases, np.diff(batch.offsets))
    end = np.arange(count * stride)
    end[base_of_jump + batch.starts] = base_of_jump + batch.ends
    moves, fresh, scratch = _tables(end)
    by_board = fresh.reshape(count, stride)
    by_board[:, goal + 1 :] = False

    answers = np.full(count, -1, np.int64)
    frontier, rolls = bases + 1, 0
    while len(frontier):
        frontier, rolls = _roll(frontier, moves, fresh, scratch), rolls + 1
        finished = np.flatnonzero(~by_board[:, goal] & (answers < 0))
        if len(finished):
            answers[finished] = rolls
            frontier = frontier.compress(answers[frontier // stride] < 0)
    return answers


def _tables(end: Indices) -> tuple[NDArray[Any], Flags, NDArray[np.uint16]]:
    """Each cell's six moves, the cells that are not yet reached, and room to work in.

    A cell's moves are the next six entries of `end`. They are viewed as one item, and not copied.
    """
    moves = np.ndarray(len(end) - 6, _SIX_CELLS, end, end.itemsize, end.strides)
    return moves, np.ones(len(end), np.bool_), np.empty(len(end), np.uint16)


def _roll(
    frontier: Indices, moves: NDArray[Any], fresh: Flags, scratch: NDArray[np.uint16]
) -> Indices:
    """The fresh cells one roll from the frontier, each once. They are fresh no more."""
    if len(frontier) > FRONTIER_AT_ONCE:  # in order, its parts keep to a small stretch of memory
        parts = np.array_split(np.sort(frontier), len(frontier) // FRONTIER_AT_ONCE + 1)
        return np.concatenate([_roll(part, moves, fresh, scratch) for part in parts])
    cells: Indices = moves[frontier].view(np.intp)
    cells = cells[fresh[cells].nonzero()]
    fresh[cells] = False
    # Of several writes to one place only one survives, which drops repeats without sorting.
    scratch[cells] = places = _PLACES[: len(cells)]
    survivors: tuple[Indices] = (scratch[cells] == places).nonzero()
    return cells[survivors]
