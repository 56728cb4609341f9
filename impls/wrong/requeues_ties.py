"""Queue a cell only on a strictly better count, or every equally short route is walked."""

from collections import deque

from generators import Board

BLOWS_UP = True


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    rolls = {1: 0}
    queue = deque([1])
    while queue:
        cell = queue.popleft()
        if cell == goal:
            return rolls[cell]
        for lands in range(cell + 1, min(cell + 6, goal) + 1):
            rests = jumps.get(lands, lands)
            if rolls[cell] + 1 <= rolls.get(rests, goal):  # the mistake
                rolls[rests] = rolls[cell] + 1
                queue.append(rests)
    return -1
