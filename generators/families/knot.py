"""Adjacent snakes with their tails just before them, early on a long board.

Each tail leads straight back to the heads, so a search that queues a jump's end without asking
whether it was seen grows several times over on every level.
"""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 2


def attempt(dice: Dice, index: int) -> Board | None:
    width = (5, 5, 4)[index % 3]  # a sixth head would close the board
    first = dice.between(width + 2, 20)
    tails = dice.shuffled(range(first - width, first))
    knot = list(zip(range(first, first + width), tails, strict=True))
    snakes = width + dice.between(0, 6)
    return climb(dice, Objective.ROLLS, 17 + index % 2, ladders=1, snakes=snakes, fixed=knot)
