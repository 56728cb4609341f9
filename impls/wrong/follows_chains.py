"""One roll takes one jump at most, even if that jump ends on the start of another."""

from generators import Board
from impls import python_bfs

SITE = "leetcode"


def solve(board: Board) -> int:
    jumps, chained = board.jumps, {}
    for start, end in jumps.items():
        taken = {start}
        while end in jumps and end not in taken:
            taken.add(end)
            end = jumps[end]
        if end != start:
            chained[start] = end
    return python_bfs.solve(Board.from_jumps(chained, board.cells))
