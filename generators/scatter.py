"""Jumps scattered at random over boards of any size.

All starts and ends are distinct and inside the board, as in the contest. Six starts never stand
in a row, so there is always a way on and the goal can be reached.
"""

import numpy as np
from numpy.typing import NDArray

from generators.board import Batch, trusted_batch
from generators.contest import MOST_OF_A_KIND
from generators.dice import between, reseed
from generators.lazy import lazy_jit
from generators.rules import CONTEST_CELLS, FACES, Cells, Numbers

_END, _START = 1, 2


def scatter(
    key: np.uint64,
    cells: int,
    indices: range,
    *,
    of_a_kind: tuple[int, int] | None = None,
    longest: int | None = None,
) -> Batch:
    """Boards whose numbers of ladders and of snakes are each drawn from `of_a_kind`.

    By default that is 1 to 15 for the first hundred cells and 0 to 15 for each further hundred,
    so that 15% of a large board's cells are starts.
    """
    further = 0 if of_a_kind else max(0, cells - CONTEST_CELLS)
    fewest, most = of_a_kind or (1, max(1, MOST_OF_A_KIND * min(cells, 100) // 100))
    if cells < 6:  # no room for a ladder and a snake
        fewest = most = 0
    arrays = _scatter(
        key, cells, indices.start, len(indices), fewest, most, further, longest or cells
    )
    return trusted_batch(cells, *arrays)


@lazy_jit(nogil=True)
def _scatter(
    key: np.uint64,
    cells: int,
    first: int,
    count: int,
    fewest: int,
    most: int,
    further: int,
    longest: int,
) -> tuple[Cells, Cells, Numbers]:
    room = count * 2 * (most + further * MOST_OF_A_KIND // 100)
    starts, ends = np.empty(room, np.int32), np.empty(room, np.int32)
    offsets = np.zeros(count + 1, np.int64)
    used = np.empty(cells + 1, np.uint8)
    state = np.zeros(1, np.uint64)
    placed = 0
    for board in range(count):
        reseed(state, key, first + board)
        used[:] = 0
        for up in (True, False):
            stop = placed + between(state, fewest, most)
            for covered in range(0, further, 100):
                stop += between(state, 0, MOST_OF_A_KIND * min(100, further - covered) // 100)
            while placed < stop:
                one = between(state, 2, cells - 1)
                other = between(state, max(2, one - longest), min(cells - 1, one + longest))
                low, high = min(one, other), max(one, other)
                start, end = (low, high) if up else (high, low)
                if used[low] | used[high] | (low == high) or _completes_wall(used, start):
                    continue
                used[start], used[end] = _START, _END
                starts[placed], ends[placed] = start, end
                placed += 1
        offsets[board + 1] = placed
    return starts[:placed], ends[:placed], offsets


@lazy_jit()
def _completes_wall(used: NDArray[np.uint8], start: int) -> bool:
    before, after = start - 1, start + 1
    while used[before] == _START:
        before -= 1
    while used[after] == _START:
        after += 1
    return after - before > FACES
