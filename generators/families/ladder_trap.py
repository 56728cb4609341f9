"""A long ladder near the start is on no best route."""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 2


def attempt(dice: Dice, index: int) -> Board | None:
    foot = dice.between(2, 7 if index % 2 else 19)
    bait = (foot, foot + dice.between(25, 60))
    ladders, snakes = dice.between(2, 6), dice.between(1, 8)
    return climb(dice, Objective.REGRET, 1, ladders=ladders, snakes=snakes, fixed=[bait])
