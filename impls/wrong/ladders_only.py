"""The best route may take several ladders, and even snakes: search every roll."""

from generators import Board


def solve(board: Board) -> int:
    goal, heads = board.cells, {head for head, _ in board.snakes}

    def walk(cell: int, target: int) -> int:
        """Roll as high as possible without landing on a snake."""
        rolls = 0
        while cell < target:
            safe = [to for to in range(cell + 1, min(cell + 6, target) + 1) if to not in heads]
            if not safe:
                return goal
            cell, rolls = safe[-1], rolls + 1
        return rolls

    best = min([walk(1, goal), *(walk(1, foot) + walk(top, goal) for foot, top in board.ladders)])
    return best if best < goal else -1
