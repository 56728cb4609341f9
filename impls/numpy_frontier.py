"""Breadth-first search with the frontier as a numpy vector.

A batch lays its boards end to end, five spare cells after each, and runs one frontier across them.
"""

import numpy as np
from numpy.typing import NDArray

from generators import Batch, Board

Indices = NDArray[np.intp]

FACES = np.arange(1, 7)[:, None]
CELLS_AT_ONCE = 2**16  # work goes in parts that stay in the processor's cache


def solve(board: Board) -> int:
    goal = board.cells
    end = np.arange(goal + 6)
    end[board.starts] = board.ends
    fresh = np.ones(goal + 6, np.bool_)  # not yet landed on
    fresh[goal + 1 :] = False
    finishes = np.flatnonzero(end == goal)
    frontier, rolls = np.array([1]), 0
    scratch = np.empty(goal + 6, np.intp)
    while len(frontier):
        rolls += 1
        if len(frontier) <= CELLS_AT_ONCE:
            frontier = end[_land(frontier, fresh, scratch)]
        else:  # six faces for each cell of a wide level would take more memory than the board
            parts = np.array_split(frontier, len(frontier) // CELLS_AT_ONCE + 1)
            frontier = np.concatenate([end[_land(part, fresh, scratch)] for part in parts])
        if np.count_nonzero(fresh[finishes]) < len(finishes):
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
    fresh = np.ones(count * stride, np.bool_)
    by_board = fresh.reshape(count, stride)
    by_board[:, goal + 1 :] = False
    is_goal = np.zeros(count * stride, np.bool_)
    is_goal[bases + goal] = True

    answers = np.full(count, -1, np.int64)
    frontier, rolls = bases + 1, 0
    scratch = np.empty(count * stride, np.intp)
    while len(frontier):
        rolls += 1
        frontier = end[_land(frontier, fresh, scratch)]
        finished = frontier.compress(is_goal[frontier]) // stride
        if len(finished):
            answers[finished] = rolls
            by_board[finished] = False
            frontier = frontier.compress(answers[frontier // stride] < 0)
    return answers


def _land(frontier: Indices, fresh: NDArray[np.bool_], scratch: Indices) -> Indices:
    """The fresh cells one roll from the frontier, each once. They are fresh no more."""
    cells = (frontier + FACES).ravel()
    cells = cells.compress(fresh[cells])
    fresh[cells] = False
    # Of several writes to one place only one survives, which drops repeats without sorting.
    places = np.arange(len(cells))
    scratch[cells] = places
    return cells.compress(scratch[cells] == places)
