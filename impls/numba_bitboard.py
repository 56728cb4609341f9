"""Breadth-first search with the frontier as bits, compiled by numba. Bit c stands for cell c.

The board itself decides which of the searches in `_bitboard/` it gets:

- A small board is searched backwards in two words, with vector look-ups for its jumps.
- A large board with long ladders is searched from both ends, which soon meet.
- A large board without them is deep. If all its jumps are short, the small board's search slides
  down it. Otherwise it is searched forwards.
- A board with hardly any jumps is mostly empty stretches, which `jump_graph` crosses in one step.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numba
import numpy as np

from generators import Batch, Board
from generators.jit import jit
from impls import jump_graph
from impls._bitboard import both_ends, direct, forward, small, window
from impls._bitboard.bits import GAVE_UP, Answers, Jumps, Numbers, inner

SMALL = small.CELLS
CELLS_PER_JUMP = 1000  # from here on, a step for each jump beats a step for each roll
SAMPLE = 32  # jumps that are looked at to choose a search
FEWEST_CELLS_TO_SHARE = 200_000  # in a batch; for fewer, waking a thread costs more than it saves

_solve_directly: Callable[[int, Jumps, Jumps], int] | None = None


def solve(board: Board) -> int:
    global _solve_directly
    if _solve_directly is None:
        _solve_directly = direct.entry(_solve_borrowed)
    if board.cells > SMALL and board.cells > CELLS_PER_JUMP * (len(board.starts) + 4):
        return jump_graph.solve(board)
    return _solve_directly(board.cells, board.starts, board.ends)


def solve_batch(batch: Batch) -> Answers:
    goal, answers = batch.cells, np.empty(len(batch), np.int32)
    if goal > SMALL and goal > CELLS_PER_JUMP * (len(batch.starts) / max(1, len(batch)) + 4):
        answers[:] = list(map(solve, batch))
        return answers

    search_each, threads = (
        small.search_each if goal < SMALL else _solve_each,
        numba.config.NUMBA_NUM_THREADS,
    )
    if threads == 1 or goal * len(batch) < FEWEST_CELLS_TO_SHARE:
        search_each(goal, batch.starts, batch.ends, batch.offsets, answers)
        return answers

    def search(first: int, stop: int) -> None:
        search_each(
            goal, batch.starts, batch.ends, batch.offsets[first : stop + 1], answers[first:stop]
        )

    own, *others = pairwise(len(batch) * part // threads for part in range(threads + 1))
    waiting = [_pool(os.getpid()).submit(search, *share) for share in others]
    search(*own)
    for each in waiting:
        each.result()
    return answers


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork has none of its parent's threads."""
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS - 1)


@jit()
def _solve_borrowed(goal: int, starts: Jumps, ends: Jumps) -> int:
    """A slice is an ordinary array again, so the searches are compiled only once."""
    return _solve(goal, starts[:], ends[:])


@jit(inline="always")  # or all that it calls would be optimised once more
def _solve(goal: int, starts: Jumps, ends: Jumps) -> int:
    if goal < SMALL:
        return small.search(goal, starts, ends)
    if _suits_both_ends(goal, starts, ends):
        answer = both_ends.search(goal, starts, ends)
    else:
        answer = window.search(goal, starts, ends)
    return forward.search(goal, starts, ends) if answer == GAVE_UP else answer


@jit(nogil=True)
def _solve_each(goal: int, starts: Jumps, ends: Jumps, offsets: Numbers, out: Answers) -> None:
    for board in range(len(out)):
        first, stop = offsets[board], offsets[board + 1]
        out[board] = _solve(goal, starts[first:stop], ends[first:stop])


@inner
def _suits_both_ends(goal: int, starts: Jumps, ends: Jumps) -> bool:
    """Whether its lists of jumps are short, or a sample of the jumps has a few long ladders."""
    if 64 * len(starts) < goal:
        return True
    long_ladders = 0
    for jump in range(0, len(starts), 1 + len(starts) // SAMPLE):
        long_ladders += ends[jump] - starts[jump] > max(64, goal // 16)
        if long_ladders == 3:
            return True
    return False
