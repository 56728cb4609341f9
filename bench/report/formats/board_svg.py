"""The geometry of a drawn board. The page's template turns it into SVG."""

import math
from dataclasses import dataclass

from bench.report.formats import board_text
from generators import Board, reference

SIDE = 40  # of a cell
Point = tuple[float, float]


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    cells: list[tuple[int, Point, bool]]  # number, centre, and whether the route touches it
    ladders: list[tuple[str, str]]  # description and path
    snakes: list[tuple[str, str, Point]]  # description, path and head
    route: str  # path
    stops: list[tuple[int, Point]]  # where each roll lands


def draw(board: Board, columns: int) -> Drawing | None:
    if not board_text.fits(board, columns):
        return None
    rows = board_text.place(board.cells, columns)[1] + 1

    def centre(cell: int) -> Point:
        column, row = board_text.place(cell, columns)
        return (column + 0.5) * SIDE, (rows - row - 0.4) * SIDE

    rolls = reference.route(board)
    touched = {1, *(roll.lands for roll in rolls), *(roll.rests for roll in rolls)}
    walks = [[centre(c) for c in range(roll.lands - roll.face, roll.lands + 1)] for roll in rolls]
    return Drawing(
        width=columns * SIDE,
        height=rows * SIDE,
        cells=[(cell, centre(cell), cell in touched) for cell in range(1, board.cells + 1)],
        ladders=[(f"ladder {a} to {b}", _ladder(centre(a), centre(b))) for a, b in board.ladders],
        snakes=[
            (f"snake {a} to {b}", _snake(centre(a), centre(b)), centre(a)) for a, b in board.snakes
        ],
        route=_path(*walks),
        stops=[(number, centre(roll.lands)) for number, roll in enumerate(rolls, 1)],
    )


def _ladder(foot: Point, top: Point) -> str:
    rungs = max(2, round(math.dist(foot, top) / 11))
    steps = [(rung + 0.5) / rungs for rung in range(rungs)]
    rails = [[_beside(foot, top, along, side) for along in (0, 1)] for side in (-5, 5)]
    return _path(*rails, *([_beside(foot, top, at, side) for side in (-5, 5)] for at in steps))


def _snake(head: Point, tail: Point) -> str:
    bends = max(2, round(math.dist(head, tail) / 34))
    steps = [step / (8 * bends) for step in range(8 * bends + 1)]
    return _path([_beside(head, tail, at, 6 * math.sin(at * bends * math.pi)) for at in steps])


def _beside(start: Point, end: Point, along: float, aside: float) -> Point:
    """The point a share `along` the way, and `aside` from the line."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    scale = aside / math.hypot(dx, dy)
    return start[0] + along * dx - scale * dy, start[1] + along * dy + scale * dx


def _path(*lines: list[Point]) -> str:
    return " ".join("M" + " L".join(f"{x:.1f} {y:.1f}" for x, y in line) for line in lines)
