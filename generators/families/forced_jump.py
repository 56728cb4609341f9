"""A snake or a ladder stands just where a best route would step, and costs a roll."""

from generators.board import Board
from generators.climb import Jump, Objective, climb
from generators.dice import Dice

TURNS = 4


def attempt(dice: Dice, index: int) -> Board | None:
    jumps = ladder_in_the_way(dice) if index % 2 else snake_in_the_way(dice)
    ladders, snakes = dice.between(2, 7), dice.between(1, 8)
    return climb(
        dice, Objective.COSTS, 1, ladders=ladders, snakes=snakes, movable=jumps, wander=150
    )


def snake_in_the_way(dice: Dice) -> list[Jump]:
    """A snake, then a ladder from whose top only sixes will do. One of them lands on the snake."""
    top = 100 - 6 * dice.between(2, 12)
    head = dice.pick(range(top + 6, 100, 6))
    return [(head, dice.between(2, head - 1)), (dice.between(2, top - 12), top)]


def ladder_in_the_way(dice: Dice) -> list[Jump]:
    """A ladder on the run of sixes to a far better one, which it overshoots."""
    foot = 1 + 6 * dice.between(2, 8)
    return [
        (dice.pick(range(7, foot, 6)), foot + dice.between(1, 12)),
        (foot, dice.between(foot + 30, 99)),
    ]
