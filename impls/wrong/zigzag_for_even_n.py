"""The bottom row runs from left to right for every n, and not only when n is even."""

from math import isqrt

from generators import Board
from impls import python_bfs

SITE = "leetcode"


def solve(board: Board) -> int:
    side, misread = isqrt(board.cells), {}
    for start, end in board.jumps.items():
        row, column = divmod(start - 1, side)
        cell = row * side + side - column if side % 2 else start
        if 1 < cell < board.cells and cell != end:
            misread[cell] = end
    return python_bfs.solve(Board.from_jumps(misread, board.cells))
