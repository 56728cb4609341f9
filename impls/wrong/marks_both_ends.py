"""Arriving on a cell by a jump is not landing on it: its own jump can still be taken later."""

from collections import deque

from generators import Board

SITE = "leetcode"


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    seen = {1}
    queue = deque([(1, 0)])
    while queue:
        cell, rolls = queue.popleft()
        if cell == goal:
            return rolls
        for lands in range(cell + 1, min(cell + 6, goal) + 1):
            if lands not in seen:
                rests = jumps.get(lands, lands)
                seen |= {lands, rests}  # the mistake
                queue.append((rests, rolls + 1))
    return -1
