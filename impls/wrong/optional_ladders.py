"""A ladder is forced too: no one may stay at its foot and roll on."""

from generators import Board


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    level, rolls = {1}, 0
    seen = set(level)
    while level and goal not in level:
        landings = {cell + face for cell in level for face in range(1, 7) if cell + face <= goal}
        level = {jumps.get(cell, cell) for cell in landings}
        level |= {cell for cell in landings if jumps.get(cell, cell) > cell}  # the mistake
        level -= seen
        seen |= level
        rolls += 1
    return rolls if level else -1
