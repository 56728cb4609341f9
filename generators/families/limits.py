"""The fewest and most jumps, the shortest and longest, and the first and last legal cells.

The jump at the limit decides the answer, and stands first or last among its kind by turns. A jump
that starts on cell 99 can decide nothing, as cell 99 is never the only way home, so it is merely
present.
"""

from generators.board import Board
from generators.climb import Jump, Objective, climb
from generators.dice import Dice
from generators.families.forced_jump import snake_in_the_way

TURNS = 6


def attempt(dice: Dice, index: int) -> Board | None:
    cell, step = dice.between(3, 94), dice.between(3, 93)
    ladder = (dice.between(2, 50), dice.between(51, 97))
    snake, lift = snake_in_the_way(dice)
    head = snake[0]
    # Each row: the jumps, the deciding one first; and how many of each kind, if that is the limit.
    limits: list[tuple[list[Jump], int]] = [
        ([ladder], 15),
        ([snake, lift], 15),
        ([ladder], 1),
        ([snake, lift], 1),
        ([(2, 99)], 0),
        ([ladder, (99, 2)], 0),
        ([(step, step + 1)], 0),
        ([(head, head - 1), lift], 0),
        ([(2, cell)], 0),
        ([(cell, 99)], 0),
        ([(head, 2), lift], 0),
        ([(98 - at, step - at) for at in range(5)], 0),  # 98 matters only at the end of a wall
        ([ladder, (98, 99)], 0),
    ]
    lap, which = divmod(index, len(limits))
    jumps, count = limits[which]
    return climb(
        dice,
        Objective.DECIDES,
        1,
        ladders=count or dice.between(1, 5),
        snakes=count or dice.between(1, 10),
        fixed=[] if count else jumps,
        movable=jumps if count else [],
        stands="first" if lap % 2 else "last",
    )
