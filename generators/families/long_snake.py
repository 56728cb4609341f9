"""Every best route goes down a snake 50 to 84 cells long."""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 1


def attempt(dice: Dice, index: int) -> Board | None:
    # A wall of snakes bars the goal. The ladder over it stands low down, just beyond the tail of
    # one of them, and riding up and sliding back gets there sooner than walking.
    length = (84, 70, 80, 60, 50)[index % 5]
    tail = dice.between(14, min(30, 98 - length))
    head = tail + length
    first = dice.between(head - 5, min(head, 93))
    heads = [cell for cell in range(first, first + 6) if cell != head]
    tails = dice.shuffled(range(tail + 7, first - 1))
    fixed = [
        (head, tail),
        *zip(heads, tails, strict=False),
        (dice.between(2, 7), first - 1),
        (tail + 6, dice.between(first + 6, 99)),
    ]
    return climb(dice, Objective.SNAKES, 1, ladders=2, snakes=6, fixed=fixed)
