"""A fixed piece of work, timed beside every sample, through which saved runs are compared.

It must never change, or runs saved before the change would seem faster or slower. So it is a
search of its own on a board of its own, and takes nothing from the rest of the project.
"""

from collections import deque

_CELLS = 2000
_JUMPS = {start: 1 + start * 7919 % _CELLS for start in range(5, _CELLS, 7)}


def solve(_: object) -> int:
    rolls = {1: 0}
    queue = deque([1])
    while queue:
        cell = queue.popleft()
        for lands in range(cell + 1, min(cell + 6, _CELLS) + 1):
            rests = _JUMPS.get(lands, lands)
            if rests not in rolls:
                rolls[rests] = rolls[cell] + 1
                queue.append(rests)
    return len(rolls)
