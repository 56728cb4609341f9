"""A large board with long jumps: search from both ends, which meet after seeing little of it.

Only the live words of each frontier are visited, and jumps are found through a list for each word.
"""

import numpy as np
from numpy import uint32 as u32
from numpy import uint64 as u

from impls._bitboard.bits import GAVE_UP, Jumps, bit, down, inner, up

_MOST_ROLLS = 32  # on a dense board whose ends have not met by then, they will not meet soon


@inner
def search(goal: int, starts: Jumps, ends: Jumps) -> int:
    words = goal // 64 + 2
    # Each word has a linked list of the jumps that start in it, and one of those that end in it.
    # Building them is most of the work on a dense board.
    last = np.full(2 * words, -1, np.int32)
    last_start, last_end = last[:words], last[words:]
    pairs = np.empty(len(starts), np.uint64)  # a jump's links in both lists, made with one store
    links = pairs.view(np.int32)
    for jump in range(len(starts)):
        word, other = u(u32(starts[u(jump)]) >> u32(6)), u(u32(ends[u(jump)]) >> u32(6))
        pairs[u(jump)] = u(u32(last_start[word])) | u(u32(last_end[other])) << u(32)
        last_start[word] = last_end[other] = jump

    # Side 0 goes forwards and side 1 backwards. On a board of a few hundred cells an allocation
    # takes as long as a level, so the tables share two.
    sets = np.zeros((words, 4), np.uint64)  # each side's seen cells, and then its frontier
    # Each side's live words, a level's words and their bits, and how many are live on each side.
    lists = np.empty((5, words + 1), np.uint64)
    count = lists[4]
    count[0] = count[1] = 0

    def reach(side: int, word: int, bits: u) -> u:
        """Put new cells on a side's frontier, and return those that the other side has seen."""
        at = u(word)
        bits &= ~sets[at, side]
        if bits:
            lists[side, count[side]] = word
            count[side] += u(sets[at, 2 + side] == u(0))
            sets[at, 2 + side] |= bits
            sets[at, side] |= bits
        return u(bits & sets[at, 1 - side])

    def land(word: int, bits: u) -> u:
        """Go forwards from cells just landed on."""
        met, jump = u(0), last_start[u(word)] if bits else -1
        while jump >= 0:
            if bits & bit(starts[u(jump)]):
                bits ^= bit(starts[u(jump)])
                met |= reach(0, ends[u(jump)] >> 6, bit(ends[u(jump)]))
            jump = links[u(2 * jump)]
        return met | reach(0, word, bits)

    def come_from(word: int, bits: u) -> u:
        """Go backwards to the cells that can roll onto these."""
        below = down(bits << u(6)) << u(58)
        met = reach(1, word, down(bits))
        return met | reach(1, word - 1, below) if below and word else met

    def rest(word: int, bits: u) -> u:
        """Go backwards from cells rested on: by the jumps that end there, or by a plain roll."""
        met, jump = u(0), last_end[u(word)]
        while jump >= 0:
            if bits & bit(ends[u(jump)]):
                met |= come_from(starts[u(jump)] >> 6, bit(starts[u(jump)]))
            jump = links[u(2 * jump + 1)]
        jump = last_start[u(word)]
        while jump >= 0:
            bits &= ~bit(starts[u(jump)])
            jump = links[u(2 * jump)]
        return met | come_from(word, bits)

    reach(0, 0, bit(1))
    reach(1, goal >> 6, bit(goal))
    # Walking the lists is slow, so where they are long this pays only if the ends meet soon.
    rolls, visits_left = 0, words + 1024 if len(starts) > words else 2**62
    while count[0] and count[1]:
        rolls += 1
        side = int(u(2) * count[1] < count[0])  # a step backwards costs about two forwards
        size, count[side] = np.int64(count[side]).item(), 0
        visits_left -= size
        if visits_left < 0 or (len(starts) > words and rolls > _MOST_ROLLS):
            return GAVE_UP
        for at in range(size):
            live = lists[side, at]
            lists[2, at], lists[3, at] = live, sets[live, 2 + side]
            sets[live, 2 + side] = 0
        for at in range(size):
            which, bits = np.int64(lists[2, at]).item(), lists[3, at]
            # A frontier that passes the goal also hits it and ends the search, so needs no mask.
            if side:
                met = rest(which, bits)
            else:
                met = land(which, up(bits))
                if bits >> u(58):
                    met |= land(which + 1, up(bits >> u(58)) >> u(6))
            if met:
                return rolls
    return -1
