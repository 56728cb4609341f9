"""Every best route climbs at least 3 to 8 ladders."""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 2


def attempt(dice: Dice, index: int) -> Board | None:
    needed = 3 + index % 6
    stride = 98 // needed
    feet = [2 + stride * step + dice.between(0, 1) for step in range(needed)]
    chain = [(foot, foot + stride - dice.between(2, 3)) for foot in feet]
    ladders, snakes = needed + dice.between(0, 2), dice.between(1, 10)
    return climb(
        dice, Objective.LADDERS, needed, ladders=ladders, snakes=snakes, movable=chain, wander=100
    )
