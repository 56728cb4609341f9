"""Breadth-first search with a queue of (cell, rolls) pairs."""

from collections import deque

from generators import Board


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    # The cells past the goal count as landed on, so no roll needs a bounds check.
    landed = [False] * (goal + 1) + [True] * 5
    queue = deque([(1, 0)])
    while queue:
        cell, rolls = queue.popleft()
        for lands in range(cell + 1, cell + 7):
            if not landed[lands]:
                landed[lands] = True
                rests = jumps.get(lands, lands)
                if rests == goal:
                    return rolls + 1
                queue.append((rests, rolls + 1))
    return -1
