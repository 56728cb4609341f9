"""Every way in which two or three jumps can share cells or touch the ends of a board.

A shape is some jumps between a few points in a row. It is placed at random, again and again, until
the answer depends on each of its jumps. A row of snakes after one point often brings that about,
since it leaves no other way on.
"""

from functools import cache
from itertools import accumulate, combinations, permutations

from generators.board import Board
from generators.dice import Dice
from generators.rules import FACES
from generators.sites import Site

Jumps = dict[int, int]
Shape = tuple[tuple[int, int], ...]

_PLACINGS = 40


@cache
def shapes(jumps: int, sharing: bool) -> list[Shape]:
    """List the shapes. Without `sharing`, every start and end has a point of its own."""
    found = []
    for points in range(2, 2 * jumps + 1) if sharing else [2 * jumps]:
        for shape in combinations(permutations(range(points), 2), jumps):
            starts, touched = {start for start, _ in shape}, {p for jump in shape for p in jump}
            if len(starts) == jumps and len(touched) == points:
                found.append(shape)
    return found


def placed(site: Site, jumps: int, turn: int, cells: int, dice: Dice) -> Jumps:
    """Shape number `turn`, where as many of its jumps as can be decide the answer."""
    every = shapes(jumps, site.jumps_may_share)
    shape, best, most = every[turn % len(every)], {}, -1
    for _ in range(_PLACINGS):
        own, whole = _placing(shape, cells, dice, site)
        deciding = _deciding(own, whole, cells) if len(own) == jumps else -1
        if deciding > most and site.broken_rule(Board.from_jumps(whole, cells)) is None:
            best, most = whole, deciding
        if most == jumps:
            break
    return best


def _placing(shape: Shape, cells: int, dice: Dice, site: Site) -> tuple[Jumps, Jumps]:
    """The shape's own jumps that fit the board, and those together with any row of snakes."""
    count = 1 + max(map(max, shape))
    gaps = (dice.between(1, dice.pick([1, 2, FACES, 1 + cells // count])) for _ in range(count - 1))
    points = list(accumulate(gaps, initial=0))
    last = cells - points[-1]
    first = dice.pick([1, 2, last, last - 1, *[dice.between(1, max(1, last))] * 3])
    points = [first + point for point in points]
    own = {points[start]: points[end] for start, end in shape}
    wall: Jumps = {}
    for _ in range(dice.between(0, 2)):
        after, width = dice.pick(points), dice.pick([FACES - 1, FACES - 1, FACES])
        heads = range(after + 1, after + 1 + width)
        back = dice.between(1, max(1, after)) * dice.pick([0, 1, 1]) if site.jumps_may_share else 0
        wall |= {head: back or head - FACES - 1 for head in heads if back or head not in points}
    fitting = {s: e for s, e in (wall | own).items() if 1 < s < cells and 1 <= e <= cells}
    return {start: end for start, end in own.items() if start in fitting}, fitting


def _deciding(own: Jumps, whole: Jumps, cells: int) -> int:
    answer = _rolls(whole, cells)
    return sum(_rolls({**whole, start: start}, cells) != answer for start in own)


def _rolls(jumps: Jumps, cells: int) -> int:
    """The fewest rolls, by a bit for each cell. On one board that is quicker than the reference."""
    starts = sum(1 << start for start in jumps)
    level, seen, rolls = 2, 2, 0
    while level and not level >> cells:
        lands = level << 1 | level << 2 | level << 3
        lands |= lands << 3
        level, hits = lands & ~starts, lands & starts
        while hits:
            start = hits.bit_length() - 1
            level, hits = level | 1 << jumps[start], hits ^ 1 << start
        level, seen, rolls = level & ~seen, seen | level, rolls + 1
    return rolls if level else -1
