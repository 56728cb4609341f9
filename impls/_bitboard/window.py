"""A deep board of short jumps: search backwards, with 128 cells of it in two words.

The window slides down the board with the set of cells that are within so many rolls of the goal.
Every route passes through its top cells, so if they are all in the set, nothing above them matters.
"""

import numpy as np
from numpy import uint64 as u

from impls._bitboard.bits import GAVE_UP, Jumps, inner, leading_by, lowest, roll_back

_LONGEST = 32  # with longer jumps, too little of the window is left between its margins


@inner
def search(goal: int, starts: Jumps, ends: Jumps) -> int:
    longest = np.int32(0)
    for jump in range(len(starts)):
        longest = np.int32(max(longest, abs(np.int32(ends[u(jump)] - starts[u(jump)]))))
    if longest > _LONGEST:
        return GAVE_UP
    length = np.zeros(goal + 128, np.int8)
    for jump in range(len(starts)):
        length[u(starts[u(jump)])] = ends[u(jump)] - starts[u(jump)]

    # One roll grows the set downwards by `margin` at most. Whoever can pass the goal can hit it.
    margin = u(longest + 6)
    first, low, high = u(goal) - margin, ~u(0) << margin, ~u(0)
    rolls = 0
    while not low & u(1) or first > u(1):
        into_low = leading_by(length, first, low, high, 0)
        into_high = leading_by(length, first + u(64), low, high, 64)
        before, rolls = (low, high), rolls + 1
        low, high = roll_back(low, high, into_low, into_high)
        if (low, high) == before:
            return -1
        by = min(margin - lowest(low), first - u(1))
        first, low, high = first - by, low << by, high << by | low >> u(1) >> (u(63) - by)
        if ~high >> (u(64) - margin):
            return GAVE_UP
    return rolls
