"""A row's direction is counted from the bottom row, which matters when n is even."""

from math import isqrt

from generators import Board
from impls import python_bfs

SITE = "leetcode"


def solve(board: Board) -> int:
    side, misread = isqrt(board.cells), {}
    for start, end in board.jumps.items():
        row, column = divmod(start - 1, side)
        cell = start if side % 2 else row * side + side - column
        if 1 < cell < board.cells and cell != end:
            misread[cell] = end
    return python_bfs.solve(Board.from_jumps(misread, board.cells))
