"""A jump's end needs the visited check too, or a knot of snakes is queued without end."""

from collections import deque

from generators import Board

BLOWS_UP = True


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    seen = {1}
    queue = deque([(1, 0)])
    while queue:
        cell, rolls = queue.popleft()
        if cell == goal:
            return rolls
        for lands in range(cell + 1, min(cell + 6, goal) + 1):
            if lands in jumps:  # the mistake
                queue.append((jumps[lands], rolls + 1))
            elif lands not in seen:
                seen.add(lands)
                queue.append((lands, rolls + 1))
    return -1
