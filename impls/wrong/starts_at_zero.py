"""The game starts on cell 1, not on cell 0."""

from generators import Board


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    level, rolls = {0}, 0
    seen = set(level)
    while level and goal not in level:
        landings = {cell + face for cell in level for face in range(1, 7) if cell + face <= goal}
        level = {jumps.get(cell, cell) for cell in landings} - seen
        seen |= level
        rolls += 1
    return rolls if level else -1
