"""Answers of 17 to 21 rolls. A board with no jumps takes 17, and 21 is the longest known."""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 2

# A short climb stalls at 19 rolls. Longer boards descend from this one, found by annealing: its
# walls send every route up to the far end, back down a snake, and over the board again.
_STARTS = (
    21,
    22,
    23,
    24,
    25,
    26,
    31,
    32,
    33,
    38,
    39,
    40,
    41,
    42,
    44,
    75,
    80,
    87,
    88,
    89,
    90,
    91,
    92,
)
_ENDS = (13, 19, 6, 9, 4, 45, 12, 55, 77, 79, 78, 50, 86, 60, 93, 15, 69, 82, 65, 61, 66, 20, 27)
_LONGEST = list(zip(_STARTS, _ENDS, strict=True))


def attempt(dice: Dice, index: int) -> Board | None:
    rolls = 21 - index % 5
    if rolls >= 20:
        return climb(
            dice,
            Objective.ROLLS,
            rolls,
            ladders=9,
            snakes=14,
            movable=_LONGEST,
            steps=600,
            wander=600,
        )
    snakes = dice.between(12 if rolls == 19 else 2, 15)
    return climb(dice, Objective.ROLLS, rolls, ladders=1, snakes=snakes, steps=2000)
