"""A board that fits two words: search backwards from the goal, with no branch for a jump.

Which cells lead into a set is a table look-up for 32 cells at a time. Many boards go through each
step together.
"""

import numpy as np
from numpy import uint64 as u
from numpy.typing import NDArray

from generators.jit import jit
from impls._bitboard.bits import (
    Answers,
    Jumps,
    Numbers,
    Table,
    Words,
    down,
    inner,
    leading,
    on_the_stack,
    roll_back,
    up,
)

CELLS = 128  # a small board has fewer
LANES = 128  # boards searched together: their tables fill half of a 32 KB cache
_STRIDE = 32  # jumps, which is more than a contest's board has
_ONLY = np.array([divmod(1 << cell, 2**64)[::-1] for cell in range(CELLS)], np.uint64)


@inner
def search(goal: int, starts: Jumps, ends: Jumps) -> int:
    end = on_the_stack()
    for cell in range(CELLS):
        end[cell] = cell
    for jump in range(len(starts)):
        end[u(starts[jump])] = ends[jump]
    low, high = _ONLY[goal, 0], _ONLY[goal, 1]
    for rolls in range(1, goal):
        into_low = leading(end, u(0), low, high) | leading(end, u(32), low, high) << u(32)
        into_high = leading(end, u(64), low, high) | leading(end, u(96), low, high) << u(32)
        low, high = roll_back(low, high, into_low, into_high)
        if low & u(2):
            return rolls
    return -1


@jit(nogil=True)
def search_each(goal: int, starts: Jumps, ends: Jumps, offsets: Numbers, out: Answers) -> None:
    """Grow each board's set of cells within so many rolls of the goal, until one roll gets there.

    The first roll is the only one worth landing on cells 2 to 7, so the look-ups begin at cell 8.
    Each step is a loop over the live boards, with no branch inside, so that the processor works
    on many boards at once. An array of sets has all the low words first, and then the high ones.
    """
    end = np.empty((LANES + 1) * CELLS, np.uint8)  # where each cell leads, a row for each board
    places = np.empty(LANES * CELLS + _STRIDE, np.uint16)
    first_roll = np.empty(2 * LANES, np.uint64)  # the cells that each board's first roll rests on
    boards = np.empty(LANES, np.uint64)  # the board in each lane
    near = np.empty(2 * LANES, np.uint64)  # each lane's set
    into = np.empty(2 * LANES, np.uint64)  # the cells that lead into it, from cell 8 on

    for first in range(0, len(out), LANES):
        answers, live = out[first : first + LANES], u(min(LANES, len(out) - first))
        highest = _fill(end, places, starts, ends, offsets[first : first + LANES + 1])
        _first_rolls(end, first_roll, len(answers))
        rolls, low, high = 1, _ONLY[goal, 0], _ONLY[goal, 1]
        if highest < goal and goal > 7:  # no jump ends on the goal, so the last roll is a plain one
            rolls, (low, high) = 2, roll_back(low, high, low, high)
        for lane in range(live):
            boards[u(lane)], near[u(lane)], near[u(lane + LANES)] = lane, low, high

        while live and rolls <= goal:
            kept = u(0)  # a board that is done has its lane written over by the next
            for lane in range(live):
                board, low, high = boards[u(lane)], near[u(lane)], near[u(lane + LANES)]
                met = first_roll[board] & low | first_roll[board + u(LANES)] & high
                answers[board], boards[kept] = rolls, board
                near[kept], near[kept + u(LANES)] = low, high
                row = board * u(CELLS) + u(8)
                second = leading(end, row + u(32), low, high) if goal >= 8 + 32 else u(0)
                third = leading(end, row + u(64), low, high) if goal >= 8 + 64 else u(0)
                fourth = leading(end, row + u(96), low, high) if goal >= 8 + 96 else u(0)
                into[kept] = leading(end, row, low, high) | second << u(32)
                into[kept + u(LANES)] = third | fourth << u(32)
                kept += u(met == u(0))
            live, rolls = kept, rolls + 1
            for lane in range(live):
                lo, hi = u(lane), u(lane + LANES)
                near[lo] |= up(into[lo] << u(1))
                near[hi] |= down(into[hi] << u(8) | into[lo] >> u(56))
        for lane in range(live):
            answers[boards[u(lane)]] = -1


@jit(inline="always")
def _fill(
    end: Table, places: NDArray[np.uint16], starts: Jumps, ends: Jumps, offsets: Numbers
) -> np.int32:
    """Write the boards' rows, and return the highest end of a jump.

    A loop over each board's jumps would have its length mispredicted. So each jump's place is
    worked out first, and one loop writes them all.
    """
    first, highest = offsets[0], np.int32(0)
    for board in range(len(offsets) - 1):
        row, at = u(board * CELLS), u(offsets[board] - first)
        for cell in range(CELLS):
            end[row + u(cell)] = cell
        while at < u(offsets[board + 1] - first):  # the next board writes over any excess
            for ahead in range(_STRIDE):
                places[at + u(ahead)] = row
            at += u(_STRIDE)
    jumps = offsets[len(offsets) - 1] - first
    for jump in range(jumps):
        places[u(jump)] += starts[u(first + jump)]
        highest = np.int32(max(highest, ends[u(first + jump)]))
    for jump in range(jumps):
        end[places[u(jump)]] = ends[u(first + jump)]
    return highest


@jit(inline="always")
def _first_rolls(end: Table, first_roll: Words, boards: int) -> None:
    """Each board's low word, and after all of those its high word.

    The first eight cells of a row are one word. Those words are gathered first, so that the
    compiler can make the second loop work on several boards in each instruction.
    """
    words = end.view(np.uint64)
    for board in range(boards):
        first_roll[u(board)] = words[u(board * (CELLS // 8))]
    for board in range(boards):
        eight_cells, low, high = first_roll[u(board)], u(0), u(0)
        for cell in range(2, 8):
            rests = eight_cells >> u(8 * cell)
            one = u(1) << (rests & u(63))
            is_high = u(0) - (rests >> u(6) & u(1))  # all ones, or all zeros
            low, high = low | one & ~is_high, high | one & is_high
        first_roll[u(board)], first_roll[u(LANES + board)] = low, high
