"""A board and its best route, as text."""

from math import isqrt

from generators import Board, reference
from generators.sites import forms_of

MOST_CELLS = 400
_MOST_ROLLS = 40
LEGEND = "[ ] best route    ^ ladder up to    v snake down to"


def columns(board: Board, site: str | None) -> int:
    side = isqrt(board.cells)
    is_square = side * side == board.cells and any(form.square for form in forms_of(site or ""))
    return side if is_square else 10


def fits(board: Board, columns: int) -> bool:
    return board.cells <= 20 * columns


def place(cell: int, columns: int) -> tuple[int, int]:
    """Column and row. Cell 1 is at the bottom left, and the rows wind to and fro."""
    row, column = divmod(cell - 1, columns)
    return columns - 1 - column if row % 2 else column, row


def grid(board: Board, columns: int) -> list[str]:
    """The rows from the top, or none if the board is too large to draw."""
    if not fits(board, columns):
        return []
    jumps, rolls = board.jumps, reference.route(board)
    visited = {1, *(roll.lands for roll in rolls), *(roll.rests for roll in rolls)}
    rows = [[""] * columns for _ in range(place(board.cells, columns)[1] + 1)]
    for cell in range(1, board.cells + 1):
        label = (
            f"{cell}{'^' if jumps[cell] > cell else 'v'}{jumps[cell]}"
            if cell in jumps
            else str(cell)
        )
        column, row = place(cell, columns)
        rows[row][column] = f"[{label}]" if cell in visited else label
    widths = [max(7, *(len(label) for row in rows for label in row))] * columns
    if columns > 10:  # each column only as wide as it must be
        widths = [max(map(len, column)) + 1 for column in zip(*rows, strict=True)]
    return ["".join(map(str.center, row, widths)).rstrip() for row in reversed(rows)]


def route(board: Board) -> str:
    rolls = reference.route(board)
    if not rolls:
        return "none: the goal cannot be reached"
    steps = []
    for face, lands, rests in rolls:
        jump = f" {'ladder' if rests > lands else 'snake'} {rests}" if rests != lands else ""
        steps.append(f"+{face} {lands}{jump}")
    if len(steps) > _MOST_ROLLS:
        steps[_MOST_ROLLS // 2 : -_MOST_ROLLS // 2] = [f"[{len(steps) - _MOST_ROLLS:,} more rolls]"]
    return " ".join(["1", *steps])
