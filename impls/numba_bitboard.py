"""Breadth-first search with the frontier as bits, compiled by numba. Bit c stands for cell c.

A small board is searched backwards in two words. Which cells lead into a set is a table look-up for
32 cells at a time, so jumps cost no branch. Many boards go through each step together.

A large board is searched from both ends, which meet after seeing a small part of it. Only the live
words of each frontier are visited, and jumps are found through a list for each word.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy import uint64 as u  # mixed with a plain int, a uint64 would turn signed or float
from numpy.typing import NDArray

from generators import Batch, Board
from generators.jit import jit

Jumps = NDArray[np.int32]
Answers = NDArray[np.int32]
Numbers = NDArray[np.int64]

SMALL = 128  # a board with fewer cells fits two words
LANES = 128  # small boards searched together: their tables fill half of a 32 KB cache
SHARE = 1024  # boards that a thread takes at a time


def solve(board: Board) -> int:
    return _solve(board.cells, board.starts, board.ends)


def solve_batch(batch: Batch) -> Answers:
    answers = np.empty(len(batch), np.int32)
    kernel = _solve_threaded if numba.config.NUMBA_NUM_THREADS > 1 else _solve_each
    kernel(batch.cells, batch.starts, batch.ends, batch.offsets, answers)
    return answers


@jit()
def _solve(goal: int, starts: Jumps, ends: Jumps) -> int:
    if goal >= SMALL:
        return _search_large(goal, starts, ends)
    end = np.arange(SMALL, dtype=np.uint8)
    for jump in range(len(starts)):
        end[u(starts[jump])] = ends[jump]
    low, high = _only(goal)
    for rolls in range(1, goal):
        into_low = _leading(end, u(0), low, high) | _leading(end, u(32), low, high) << u(32)
        into_high = _leading(end, u(64), low, high) | _leading(end, u(96), low, high) << u(32)
        low, high = _roll_back(low, high, into_low, into_high)
        if low & u(2):
            return rolls
    return -1


@jit(parallel=True)
def _solve_threaded(goal: int, starts: Jumps, ends: Jumps, offsets: Numbers, out: Answers) -> None:
    share = SHARE if goal < SMALL else 1
    for part in numba.prange((len(out) + share - 1) // share):
        first, stop = part * share, (part + 1) * share
        _solve_each(goal, starts, ends, offsets[first : stop + 1], out[first:stop])


@jit()
def _solve_each(goal: int, starts: Jumps, ends: Jumps, offsets: Numbers, out: Answers) -> None:
    if goal < SMALL:
        for first in range(0, len(out), LANES):
            _search_small(goal, starts, ends, offsets[first:], out[first : first + LANES])
    else:
        for board in range(len(out)):
            first, stop = offsets[board], offsets[board + 1]
            out[board] = _search_large(goal, starts[first:stop], ends[first:stop])


@jit()
def _search_small(goal: int, starts: Jumps, ends: Jumps, offsets: Numbers, out: Answers) -> None:
    """Grow, for each board, the set of cells within so many rolls of the goal until it has cell 1.

    Each step is a loop of its own over the live boards. Short loops with no branch inside let the
    processor work on many boards at once.
    """
    end = np.empty(LANES * SMALL, np.uint8)  # where each cell leads, a row for each board
    boards = np.empty(LANES, np.uint64)  # the board in each lane
    near = np.empty(2 * LANES, np.uint64)  # each lane's set
    into = np.empty(2 * LANES, np.uint64)  # the cells that lead into it
    quarters = into.view(np.uint32)
    found = np.empty(LANES, np.int64)  # the answer, or 0 while the search goes on

    live = u(len(out))
    for lane in range(live):
        row = u(lane * SMALL)
        for cell in range(SMALL):
            end[row + u(cell)] = cell
        for jump in range(offsets[lane], offsets[lane + 1]):
            end[row + u(starts[u(jump)])] = ends[u(jump)]
        boards[lane] = lane
        near[2 * lane], near[2 * lane + 1] = _only(goal)

    rolls = 0
    while live:
        rolls += 1
        for lane in range(live):
            row, low, high = boards[lane] * u(SMALL), near[u(2 * lane)], near[u(2 * lane + 1)]
            for part in range(4):
                quarters[u(4 * lane + part)] = _leading(end, row + u(32 * part), low, high)
        for lane in range(live):
            lo, hi = u(2 * lane), u(2 * lane + 1)
            low, high = _roll_back(near[lo], near[hi], into[lo], into[hi])
            stuck = (low ^ near[lo]) | (high ^ near[hi]) == u(0)
            found[u(lane)] = rolls if low & u(2) else -1 if stuck else 0
            near[lo], near[hi] = low, high
        kept = u(0)
        for lane in range(live):
            board, answer = boards[u(lane)], found[u(lane)]
            low, high = near[u(2 * lane)], near[u(2 * lane + 1)]
            out[board], boards[kept] = answer, board
            near[kept + kept], near[kept + kept + u(1)] = low, high
            kept += u(answer == 0)
        live = kept


@intrinsic  # type: ignore[untyped-decorator]
def _leading(_: Any, end: Any, first: Any, low: Any, high: Any) -> Any:
    """Bit i says whether cell `end[first + i]` is in the set (low, high), for i from 0 to 31."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        byte, index = ir.IntType(8), ir.IntType(32)
        vector = ir.VectorType(byte, 32)

        def look_up(table: Any, keys: Any) -> Any:
            """table[key % 16] for each key. The table is given twice over, as AVX2 wants it."""
            if "+avx2" in context.codegen().magic_tuple()[2]:
                kind, name = ir.FunctionType(vector, [vector, vector]), "llvm.x86.avx2.pshuf.b"
                shuffle = cgutils.get_or_insert_function(builder.module, kind, name)
                return builder.call(shuffle, [table, keys])
            values = vector(None)
            for at in map(index, range(32)):
                key = builder.and_(builder.extract_element(keys, at), byte(15))
                values = builder.insert_element(values, builder.extract_element(table, key), at)
            return values

        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        place = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        cells = builder.load(place, align=1)
        words = ir.VectorType(ir.IntType(64), 4)(None)
        for at in range(4):
            words = builder.insert_element(words, arguments[2 + at % 2], index(at))
        held = look_up(builder.bitcast(words, vector), builder.lshr(cells, vector([3] * 32)))
        bit = look_up(vector([1 << at % 8 for at in range(32)]), cells)
        inside = builder.icmp_unsigned("==", builder.and_(held, bit), bit)
        return builder.zext(builder.bitcast(inside, index), ir.IntType(64))

    return numba.uint64(end, first, low, high), emit


@jit()
def _roll_back(low: u, high: u, into_low: u, into_high: u) -> tuple[u, u]:
    """Add to a two-word set the cells that can roll onto one of `into`."""
    return low | _down(into_low) | _down(into_high << u(6)) << u(58), high | _down(into_high)


@jit()
def _only(cell: int) -> tuple[u, u]:
    return (_bit(cell), u(0)) if cell < 64 else (u(0), _bit(cell))


@jit()
def _search_large(goal: int, starts: Jumps, ends: Jumps) -> int:
    words = goal // 64 + 2
    # Side 0 goes forwards and side 1 backwards. `latest` and `earlier` chain the jumps that start
    # (side 0) or end (side 1) in each word. Building them is most of the work on a dense board.
    latest = np.full((2, words), -1, np.int32)
    earlier = np.empty((len(starts), 2), np.int32)
    for jump in range(len(starts)):
        word, other = u(starts[jump] >> 6), u(ends[jump] >> 6)
        earlier[jump, 0], earlier[jump, 1] = latest[0, word], latest[1, other]
        latest[0, word] = latest[1, other] = jump

    seen, frontier = np.zeros((words, 2), np.uint64), np.zeros((words, 2), np.uint64)
    live, count = np.empty((2, words + 1), np.int64), np.zeros(2, np.int64)
    level_words, level_bits = np.empty(words, np.int64), np.empty(words, np.uint64)

    def reach(side: int, word: int, bits: u) -> u:
        """Put new cells on a side's frontier, and return those that the other side has seen."""
        at = u(word)
        bits &= ~seen[at, u(side)]
        if bits:
            live[u(side), u(count[u(side)])] = word
            count[u(side)] += frontier[at, u(side)] == u(0)
            frontier[at, u(side)] |= bits
            seen[at, u(side)] |= bits
        return u(bits & seen[at, u(1 - side)])

    def land(word: int, bits: u) -> u:
        """Go forwards from cells just landed on."""
        met, jump = u(0), latest[0, u(word)] if bits else -1
        while jump >= 0:
            if bits & _bit(starts[u(jump)]):
                bits ^= _bit(starts[u(jump)])
                met |= reach(0, ends[u(jump)] >> 6, _bit(ends[u(jump)]))
            jump = earlier[u(jump), 0]
        return met | reach(0, word, bits)

    def come_from(word: int, bits: u) -> u:
        """Go backwards to the cells that can roll onto these."""
        below = _down(bits << u(6)) << u(58)
        return reach(1, word, _down(bits)) | (reach(1, word - 1, below) if word else u(0))

    def rest(word: int, bits: u) -> u:
        """Go backwards from cells rested on: by the jumps that end there, or by a plain roll."""
        met, jump = u(0), latest[1, u(word)]
        while jump >= 0:
            if bits & _bit(ends[u(jump)]):
                met |= come_from(starts[u(jump)] >> 6, _bit(starts[u(jump)]))
            jump = earlier[u(jump), 1]
        jump = latest[0, u(word)]
        while jump >= 0:
            bits &= ~_bit(starts[u(jump)])
            jump = earlier[u(jump), 0]
        return met | come_from(word, bits)

    reach(0, 0, _bit(1))
    reach(1, goal >> 6, _bit(goal))
    rolls = 0
    while count[0] and count[1]:
        rolls += 1
        side = int(2 * count[1] < count[0])  # a step backwards costs about two forwards
        size, count[side] = count[side], 0
        for at in range(size):
            word = live[side, at]
            level_words[at], level_bits[at] = word, frontier[u(word), side]
            frontier[u(word), side] = 0
        for at in range(size):
            word, bits = level_words[at], level_bits[at]
            # A frontier that passes the goal also hits it and ends the search, so needs no mask.
            if side:
                met = rest(word, bits)
            else:
                met = land(word, _up(bits)) | land(word + 1, _up(bits >> u(58)) >> u(6))
            if met:
                return rolls
    return -1


@jit()
def _bit(cell: int) -> u:
    return u(1) << (u(cell) & u(63))


# Three shift-and-or steps spread a frontier over all six faces.
@jit()
def _up(bits: u) -> u:
    bits |= bits << u(1)
    bits |= bits << u(2)
    return (bits | bits << u(2)) << u(1)


@jit()
def _down(bits: u) -> u:
    bits |= bits >> u(1)
    bits |= bits >> u(2)
    return (bits | bits >> u(2)) >> u(1)
