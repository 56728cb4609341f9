"""Every best route goes down a snake, or two."""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 4


def attempt(dice: Dice, index: int) -> Board | None:
    needed = 2 if index % 4 == 3 else 1
    # A zigzag: each snake leads from the top of one long ladder to the foot of the next.
    foot, top = dice.between(2, 7), dice.between(48, 60)
    zigzag = [(foot, top)]
    for left in reversed(range(needed)):
        tail = foot + dice.between(14, 24)
        zigzag.append((top + dice.between(1, 6), tail))
        foot, top = tail + dice.between(1, 6), dice.between(94, 99) if left == 0 else top + 12
        zigzag.append((foot, top))
    ladders, snakes = dice.between(needed + 1, 8), dice.between(needed, 15)
    return climb(
        dice, Objective.SNAKES, needed, ladders=ladders, snakes=snakes, movable=zigzag, wander=250
    )
