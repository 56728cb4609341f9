"""Five to nine starts in a row, one of which decides the answer."""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 3

_SHARES_OF_LADDERS = (0, 100, 30)  # in percent: all snakes, all ladders, or both


def attempt(dice: Dice, index: int) -> Board | None:
    width = (6, 5, 6, 7, 5, 6, 9, 8)[index % 8]
    first = dice.between(4, 100 - width)
    share = _SHARES_OF_LADDERS[index % 3]
    below = dice.shuffled(range(2, first))
    above = dice.shuffled(range(first + width, 100))
    wall = []
    for start in dice.shuffled(range(first, first + width)):
        ends = above if dice.between(1, 100) <= share else below
        if not ends:
            return None
        wall.append((start, ends.pop()))
    up = sum(start < end for start, end in wall)
    ladders, snakes = up + dice.between(1, 3), width - up + dice.between(1, 3)
    return climb(dice, Objective.DECIDES, 1, ladders=ladders, snakes=snakes, fixed=wall, steps=150)
