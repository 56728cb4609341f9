"""One forward pass is not enough: a snake improves cells that were already passed."""

from generators import Board


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    rolls = [goal] * (goal + 1)
    rolls[1] = 0
    for cell in range(1, goal):
        for lands in range(cell + 1, min(cell + 6, goal) + 1):
            rests = jumps.get(lands, lands)
            rolls[rests] = min(rolls[rests], rolls[cell] + 1)
    return rolls[goal] if rolls[goal] < goal else -1
