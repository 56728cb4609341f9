"""A jump takes no roll, so its end must be queued at once, ahead of the next level."""

from collections import deque

from generators import Board


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    rolls = {1: 0}
    queue = deque([1])
    while queue:
        cell = queue.popleft()
        if cell in jumps:  # the mistake: by now the next level is in the queue
            onward = [(jumps[cell], rolls[cell])]
        else:
            onward = [(to, rolls[cell] + 1) for to in range(cell + 1, min(cell + 6, goal) + 1)]
        for to, count in onward:
            if to not in rolls:
                rolls[to] = count
                queue.append(to)
    return rolls.get(goal, -1)
