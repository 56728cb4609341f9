"""Breadth-first search, one whole level at a time."""

from generators import Board


def solve(board: Board) -> int:
    goal, jumps = board.cells, board.jumps
    fresh = [True] * (goal + 1) + [False] * 5  # not yet landed on
    level, rolls = [1], 0
    while level:
        rolls += 1
        following = []
        tried = 0
        # In rising order, each cell need try only the landings beyond the last cell's.
        for cell in sorted(level):
            lands = tried if tried > cell else cell
            tried = cell + 6
            while lands < tried:
                lands += 1
                if fresh[lands]:
                    fresh[lands] = False
                    following.append(jumps.get(lands, lands))
        if goal in following:
            return rolls
        level = following
    return -1
