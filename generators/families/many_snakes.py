"""Every best route goes down at least 3 to 9 snakes."""

from generators.board import Board
from generators.climb import Objective, climb
from generators.dice import Dice

TURNS = 2


def attempt(dice: Dice, index: int) -> Board | None:
    # A wall of ladders lifts every route, and a wall of snakes bars the goal. The one way out is a
    # ladder just behind the first wall, reached from above down a staircase of snakes.
    needed = 3 + index % 7
    first = dice.between(2, 50 - 4 * needed)
    jumps = []
    tail = first + 6
    for _ in range(needed - 1):
        head = tail + dice.between(3, 6 if needed > 5 else 9)
        jumps.append((head, tail))
        tail = head - 1
    head = tail + dice.between(8, 16)  # the top stair is long: the ladders all end beside it
    jumps.append((head, tail))
    if head >= 92:
        return None
    second = dice.between(head + 1, 92)
    tops = dice.shuffled(range(tail + 2, head))
    tails = dice.shuffled([*range(2, first), *tops[6:], *range(head + 1, second)])
    if len(tails) < 6:
        return None
    jumps += zip(range(first, first + 6), tops[:6], strict=True)
    jumps += zip(range(second, second + 6), tails[:6], strict=True)
    jumps.append((first + 7, dice.between(second + 6, 99)))
    return climb(
        dice, Objective.SNAKES, needed, ladders=7, snakes=6 + needed, movable=jumps, wander=200
    )
