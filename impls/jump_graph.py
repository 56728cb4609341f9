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


def solve(board: Board) -> int:
    return _search(board.cells, board.starts, board.ends)


@jit()
def _search(goal: int, starts: NDArray[np.int32], ends: NDArray[np.int32]) -> int:
    order = np.argsort(starts)
    stops = np.append(starts[order], goal)
    leads_to = np.append(ends[order], goal)
    done = np.zeros((len(stops), 6), np.bool_)  # by the next stop, and the distance to it

    heap = [1]  # an entry is rolls << 32 | cell
    while heap:
        rolls, cell = divmod(heapq.heappop(heap), 1 << 32)
        if cell == goal:
            return rolls
        stop = int(np.searchsorted(stops, cell, side="right"))
        gap = int(stops[stop] - cell - 1)
        if gap >= 6:
            heapq.heappush(heap, (rolls + gap // 6) << 32 | (cell + gap // 6 * 6))
        elif not done[stop, gap]:
            done[stop, gap] = True
            farthest = 0
            for lands in range(cell + 1, min(cell + 6, goal) + 1):
                if lands == stops[stop]:
                    heapq.heappush(heap, (rolls + 1) << 32 | int(leads_to[stop]))
                    stop += 1
                else:
                    farthest = lands
            if farthest:
                heapq.heappush(heap, (rolls + 1) << 32 | farthest)
    return -1
