"""The traits of a board: numbers that may explain why a solver is wrong or slow on it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from bench.formatting import pluralise
from generators import Board
from generators.reference import Roll


@dataclass(frozen=True)
class BoardTrait:
    """A measure of a board. In its phrases `{n}` is a value, and `{some}` adds the `noun`."""

    measure: Callable[[Board, list[Roll]], int]  # from a board and a best route
    noun: str
    after_boards: str  # "It is wrong on 12 boards ..."
    after_wrong: str  # "wrong ...", in a table
    after_has: str = ""  # "It has ...", of a slowest board
    telling: int = 0  # of several traits of a slowest board, the higher are named first

    def phrase(self, pattern: str, value: int, typical: int = 0) -> str:
        some = pluralise(value, self.noun)
        return pattern.format(n=f"{value:,}", some=some, typical=f"(typically {typical:,})")


def _longest_row(board: Board, _: list[Roll]) -> int:
    starts = sorted(board.jumps)
    rows = Counter(start - at for at, start in enumerate(starts))  # equal within a row
    return max(rows.values(), default=0)


TRAITS = {
    "unreachable": BoardTrait(
        lambda _, route: int(not route),
        "",
        "whose goal cannot be reached",
        "if there is no route",
        "no way to the goal",
        7,
    ),
    "ladders-taken": BoardTrait(
        lambda _, route: sum(roll.rests > roll.lands for roll in route),
        "ladder",
        "whose best route takes {some} or more",
        "if the route takes {n}+ ladders",
        "at least {some} on the best route {typical}",
        1,
    ),
    "snakes-taken": BoardTrait(
        lambda _, route: sum(roll.rests < roll.lands for roll in route),
        "snake",
        "whose best route takes {some} or more",
        "if the route takes {n}+ snakes",
        "at least {some} on the best route {typical}",
        2,
    ),
    "rolls": BoardTrait(
        lambda _, route: len(route),
        "roll",
        "that need {some} or more",
        "from {n} rolls up",
        "an answer of at least {n} {typical}",
        5,
    ),
    "ladders": BoardTrait(
        lambda board, _: len(board.ladders),
        "ladder",
        "with {some} or more",
        "with {n}+ ladders",
        "at least {some} {typical}",
        3,
    ),
    "snakes": BoardTrait(
        lambda board, _: len(board.snakes),
        "snake",
        "with {some} or more",
        "with {n}+ snakes",
        "at least {some} {typical}",
        4,
    ),
    "jumps": BoardTrait(
        lambda board, _: len(board.starts), "jump", "with {some} or more", "with {n}+ jumps"
    ),
    "starts-in-a-row": BoardTrait(
        _longest_row,
        "start",
        "with {some} or more in a row",
        "with {n}+ starts in a row",
        "at least {some} in a row {typical}",
        6,
    ),
    "jump-to-goal": BoardTrait(
        lambda board, route: int(bool(route) and route[-1].lands != board.cells),
        "",
        "whose best route reaches the goal by a jump",
        "with a jump to the goal",
        "a jump to the goal",
    ),
    "short-last-roll": BoardTrait(
        lambda _, route: int(bool(route) and route[-1].face < 6),
        "",
        "whose best route ends with a roll below six",
        "if the last roll is below six",
    ),
}
