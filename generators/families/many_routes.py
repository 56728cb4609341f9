"""Over a billion equally short routes.

A search that queues a cell again on a tie, or marks it only when it leaves the queue, walks every
one of them.
"""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 1

# Short jumps gather routes onto the same cells without making any route shorter. This board, found
# by annealing, has 24 billion best routes; the family's boards descend from it.
_STARTS = (8, 14, 20, 26, 31, 36, 41, 42, 53, 59, 70, 71, 75, 79, 80, 84, 88, 89)
_ENDS = (13, 19, 25, 30, 29, 35, 40, 46, 58, 64, 69, 74, 73, 77, 78, 83, 87, 86)
_BUSIEST = list(zip(_STARTS, _ENDS, strict=True))


def attempt(dice: Dice, index: int) -> Board | None:
    routes = 10**9 * (8, 1)[index % 2]
    return climb(dice, Objective.ROUTES, routes, ladders=8, snakes=10, movable=_BUSIEST, wander=400)
