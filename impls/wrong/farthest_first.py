"""Cells must leave the queue in order of rolls, not farthest first."""

import heapq

from generators import Board


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    seen = {1}
    heap = [(-1, 0)]
    while heap:
        negated, rolls = heapq.heappop(heap)
        if -negated == goal:
            return rolls
        for lands in range(1 - negated, min(6 - negated, goal) + 1):
            rests = jumps.get(lands, lands)
            if rests not in seen:
                seen.add(rests)
                heapq.heappush(heap, (-rests, rolls + 1))
    return -1
