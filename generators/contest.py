"""The contest's rules: what Baekjoon 16928 promises a program about its input."""

import numpy as np

from generators import reference
from generators.board import Board
from generators.rules import CONTEST_CELLS, repeats

__all__ = ["broken_rule"]

MOST_OF_A_KIND = 15


def broken_rule(board: Board, *, any_size: bool = False) -> str | None:
    """Name a contest rule that the board breaks, or return None.

    With `any_size`, a board of other than 100 cells may have any number of jumps.
    """
    if board.cells == CONTEST_CELLS:
        ladders = int((board.starts < board.ends).sum())
        for kind, count in ("ladders", ladders), ("snakes", len(board.starts) - ladders):
            if not 1 <= count <= MOST_OF_A_KIND:
                return f"the contest has 1 to {MOST_OF_A_KIND} {kind}, and this board has {count}"
    elif not any_size:
        return f"the contest has {CONTEST_CELLS} cells, and this board has {board.cells:,}"

    for cell in 1, board.cells:
        if cell in board.ends:
            return (
                f"the contest's jumps stay within cells 2 to {board.cells - 1}; one ends on {cell}"
            )
    touched = np.concatenate([board.starts, board.ends])
    if len(shared := touched[repeats(touched)]):
        return f"the contest's starts and ends are all distinct; two jumps share cell {shared[0]}"
    if reference.answer(board) < 0:
        return "the contest's goal is always reachable, and this board's is not"
    return None
