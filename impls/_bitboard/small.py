"""A board that fits two words: search backwards from the goal, with no branch for a jump.

Which cells lead into a set is a table look-up for 32 or 64 cells at a time. Many boards go through
each step together.
"""

import numpy as np
from numpy import uint64 as u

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
        into_low, into_high = leading(end, u(0), low, high), leading(end, u(64), low, high)
        low, high = roll_back(low, high, into_low, into_high)
        if low & u(2):
            return rolls
    return -1


@jit(nogil=True)
def search_each(goal: int, starts: Jumps, ends: Jumps, offsets: Numbers, out: Answers) -> None:
    """Grow each board's set of cells within so many rolls of the goal, until one roll gets there.

    The first roll is the only one worth landing on cells 2 to 7, so the look-ups begin at cell 8.
    Each step is a loop of its own over the live boards. Short loops with no branch inside let the
    processor work on many boards at once. An array of sets has all the low words first, and then
    all the high ones.
    """
    room = np.empty((LANES + 2) * CELLS, np.uint8)
    # Where each cell leads, a row for each board. Cell 8 of each begins a cache line.
    end = room[-np.int64(room.ctypes.data + 8) % 64 :]
    first_roll = np.empty(2 * LANES, np.uint64)  # the cells that each board's first roll rests on
    boards = np.empty(LANES, np.uint64)  # the board in each lane
    near = np.empty(2 * LANES, np.uint64)  # each lane's set
    into = np.zeros(2 * LANES, np.uint64)  # the cells that lead into it, from cell 8 on

    for first in range(0, len(out), LANES):
        answers, live = out[first : first + LANES], u(min(LANES, len(out) - first))
        _fill(end, starts, ends, offsets[first : first + LANES + 1])
        _first_rolls(end[: LANES * CELLS], first_roll, len(answers))
        rolls, low, high = 1, _ONLY[goal, 0], _ONLY[goal, 1]
        highest = np.int32(0)
        for jump in range(offsets[first], offsets[first + len(answers)]):
            highest = np.int32(max(highest, ends[u(jump)]))
        if highest < goal and goal > 7:  # no jump ends on the goal, so the last roll is a plain one
            rolls, (low, high) = 2, roll_back(low, high, low, high)
        for lane in range(live):
            boards[u(lane)], near[u(lane)], near[u(lane + LANES)] = lane, low, high

        while live and rolls <= goal:
            kept = u(0)
            for lane in range(live):
                board, low, high = boards[u(lane)], near[u(lane)], near[u(lane + LANES)]
                met = first_roll[board] & low | first_roll[board + u(LANES)] & high
                answers[board], boards[kept] = rolls, board
                near[kept], near[kept + u(LANES)] = low, high
                kept += u(met == u(0))
            live, rolls = kept, rolls + 1
            for lane in range(live):
                lo, hi, row = u(lane), u(lane + LANES), boards[u(lane)] * u(CELLS) + u(8)
                low, high = near[lo], near[hi]
                into[lo] = leading(end, row, low, high)
                if goal >= 8 + 96:
                    into[hi] = leading(end, row + u(64), low, high)
                elif goal >= 8 + 64:  # which needs only one vector, even if that holds 32 cells
                    into[hi] = leading(end, row + u(64), low, high) & u(2**32 - 1)
            for lane in range(live):
                lo, hi = u(lane), u(lane + LANES)
                near[lo] |= up(into[lo] << u(1))
                near[hi] |= down(into[hi] << u(8) | into[lo] >> u(56))
        for lane in range(live):
            answers[boards[u(lane)]] = -1


@jit(inline="always")
def _fill(end: Table, starts: Jumps, ends: Jumps, offsets: Numbers) -> None:
    for board in range(len(offsets) - 1):
        row, jump, stop = u(board * CELLS), u(offsets[board]), u(offsets[board + 1])
        for cell in range(CELLS):
            end[row + u(cell)] = cell
        # Two at a time, by hand: the compiler would unroll further, and add branches to mispredict.
        while jump + u(1) < stop:
            one, other = u(starts[jump]), u(starts[jump + u(1)])
            end[row + one], end[row + other] = ends[jump], ends[jump + u(1)]
            jump += u(2)
        if stop > u(offsets[board]):
            end[row + u(starts[stop - u(1)])] = ends[stop - u(1)]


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
