"""A breadth-first search has 45 to 60 cells waiting at once, which overruns a small queue."""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 2


def attempt(dice: Dice, index: int) -> Board | None:
    waiting = (60, 45, 52)[index % 3]
    # Ladders from the first cells scatter the search over the whole board.
    spread = [(2 + at, 14 * (at + 1) + dice.between(0, 5)) for at in range(5)]
    ladders, snakes = dice.between(8, 15), dice.between(3, 15)
    return climb(
        dice, Objective.QUEUE, waiting, ladders=ladders, snakes=snakes, movable=spread, steps=3000
    )
