"""Snakes can make the answer longer than the 17 rolls of an empty board."""

from generators import Board
from impls import python_bfs


def solve(board: Board) -> int:
    plain_walk = (board.cells + 4) // 6
    return min(plain_walk, python_bfs.solve(board))
