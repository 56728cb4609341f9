"""Find a process that was slowed, or sped up, for its whole life by its memory layout."""

import numpy as np

from bench.timing.table import Table

_FEWEST_PROCESSES = 10  # to know what is usual
_FEWEST_ROUNDS = 3  # in a process, so that one stall cannot pass for bad luck
_DEVIATIONS = 5  # times the median process's distance from the usual
# Shifts of the log time. Less would hardly move the result, and more is not down to layout.
_LEAST, _MOST = 0.08, 0.3


def odd_rounds(table: Table) -> list[int]:
    """The rounds of the one process that stands furthest from the rest, if any stands out."""
    rounds: dict[int, list[int]] = {}
    for number, each in enumerate(table.rounds):
        rounds.setdefault(each.process, []).append(number)
    groups = [numbers for numbers in rounds.values() if len(numbers) >= _FEWEST_ROUNDS]
    if len(groups) < _FEWEST_PROCESSES or len(table.rows) < 2:
        return []
    seconds = np.array([[each.seconds[row] for row in table.rows] for each in table.rounds])
    logs = np.log(np.maximum(seconds, 1e-12))
    against_first = logs[:, 1:] - logs[:, :1]
    luck = np.array([np.median(against_first[numbers], axis=0) for numbers in groups])
    shifts = np.abs(luck - np.median(luck, axis=0))
    least = np.maximum(_LEAST, _DEVIATIONS * np.median(shifts, axis=0))
    odd = np.where((shifts > least) & (shifts < _MOST), shifts, 0).max(axis=1)
    return groups[odd.argmax()] if odd.any() else []
