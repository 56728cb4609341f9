"""A board and its best route, as text."""

from generators import Board, reference

MOST_CELLS = 200
_MOST_ROLLS = 40
LEGEND = "[ ] best route    13^62 ladder    68v34 snake"


def place(cell: int) -> tuple[int, int]:
    """Column and row. Cell 1 is at the bottom left, and the rows wind to and fro."""
    row, column = divmod(cell - 1, 10)
    return 9 - column if row % 2 else column, row


def grid(board: Board) -> list[str]:
    """The rows from the top, or none if the board is too large to draw."""
    if board.cells > MOST_CELLS:
        return []
    jumps, rolls = board.jumps, reference.route(board)
    visited = {1, *(roll.lands for roll in rolls), *(roll.rests for roll in rolls)}
    rows = [[""] * 10 for _ in range(place(board.cells)[1] + 1)]
    for cell in range(1, board.cells + 1):
        label = (
            f"{cell}{'^' if jumps[cell] > cell else 'v'}{jumps[cell]}"
            if cell in jumps
            else str(cell)
        )
        column, row = place(cell)
        rows[row][column] = f"[{label}]" if cell in visited else label
    width = max(7, *(len(label) for row in rows for label in row))
    return ["".join(label.center(width) for label in row).rstrip() for row in reversed(rows)]


def route(board: Board) -> str:
    rolls = reference.route(board)
    if not rolls:
        return "none: the goal cannot be reached"
    steps = [
        f"+{face} {lands}" + f" {'ladder' if rests > lands else 'snake'} {rests}" * (rests != lands)
        for face, lands, rests in rolls
    ]
    if len(steps) > _MOST_ROLLS:
        steps[_MOST_ROLLS // 2 : -_MOST_ROLLS // 2] = [f"[{len(steps) - _MOST_ROLLS:,} more rolls]"]
    return " ".join(["1", *steps])
