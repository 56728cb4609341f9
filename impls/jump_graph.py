"""Dijkstra over the few cells that matter, so that cost follows the jumps and not the cells.

Of the plain cells that one roll can reach, the farthest is as good as any. So across a stretch with
no starts every roll is a six, and the stretch can be crossed in one step. That leaves a choice only
on the six cells before each start, and before the goal. Those are the nodes.
"""

import heapq

import numpy as np
from numpy.typing import NDArray

from generators import Board
from generators.jit import jit

Jumps = NDArray[np.int32]


def solve(board: Board) -> int:
    return _search(board.cells, board.starts, board.ends)


@jit()
def _search(goal: int, starts: Jumps, ends: Jumps) -> int:
    # The heap first sorts the jumps. numba's own sort would double the time to compile this.
    heap = [goal << 32 | goal]
    for jump in range(len(starts)):
        heapq.heappush(heap, int(starts[jump]) << 32 | int(ends[jump]))
    stops, leads_to = np.empty(len(heap), np.int64), np.empty(len(heap), np.int64)
    for stop in range(len(stops)):
        stops[stop], leads_to[stop] = divmod(heapq.heappop(heap), 1 << 32)
    best = np.full(6 * len(stops), goal)  # rolls, by node: 6 * the next stop + the gap before it

    def reach(cell: int, stop: int, rolls: int) -> None:
        """Roll sixes up to the node before this stop, and queue it as rolls << 32 | node."""
        sixes, gap = divmod(stops[stop] - cell - 1, 6)
        if rolls + sixes < best[6 * stop + gap]:
            best[6 * stop + gap] = rolls + sixes
            heapq.heappush(heap, (rolls + sixes) << 32 | (6 * stop + gap))

    reach(1, 0, 0)
    while heap:
        rolls, node = divmod(heapq.heappop(heap), 1 << 32)
        if rolls > best[node]:
            continue
        stop, gap = divmod(node, 6)
        cell = stops[stop] - gap - 1
        farthest, its_stop = 0, 0
        for lands in range(cell + 1, cell + 7):
            if lands < stops[stop]:
                farthest, its_stop = lands, stop
            elif leads_to[stop] == goal:
                return rolls + 1
            else:
                end = leads_to[stop]
                reach(end, int(np.searchsorted(stops, end, side="right")), rolls + 1)
                stop += 1
        if farthest:
            reach(farthest, its_stop, rolls + 1)
    return -1
