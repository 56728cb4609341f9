"""Decide whether a table has been timed enough.

It is looked at after every round, so it may stop early only on far stronger evidence than a verdict
needs. Otherwise stopping on a lucky spell would make false verdicts more common.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bench.stats import gate
from bench.stats.ratio import ENOUGH_BOARDS, Ratio, ratio_of_totals
from bench.timing.tables import TimingTable

_EARLY = 0.999
_EARLY_FOR_THE_GATE = 0.99  # once the usual time is up
_MOST_ROUNDS = 2000
_FEWEST_GROUPS = 8
_PRECISE = 0.005  # the half-width at which more rounds would tell nothing of use
_PRECISE_IF_CLEAR = 0.025


def ratios(table: TimingTable) -> list[Ratio]:
    """Each row against the baseline, or else its neighbour. A lone row is held to the yardstick."""
    rounds = table.rounds
    times = {row: np.array([each.seconds[row] for each in rounds]) + 1e-12 for row in table.rows}
    pairs = [
        (times[base], times[row])
        for base in times
        if base.is_baseline
        for row in times
        if row != base
    ]
    pairs = pairs or list(pairwise(sorted(times.values(), key=sum, reverse=True)))
    pairs = pairs or [(np.array([each.yardstick for each in rounds]), times[table.rows[0]])]
    return [ratio_of_totals(*pair, [each.group for each in rounds]) for pair in pairs]


def is_settled(table: TimingTable, fail_over: float | None) -> bool:
    if len(table.rounds) >= _MOST_ROUNDS:
        return True
    if len({each.group for each in table.rounds}) < _FEWEST_GROUPS:
        return False
    boards = None if table.workload.cases else table.boards
    boards_are_cheap = table.workload.cells <= 1000 and table.workload.mode != "program"
    if boards and boards < 2 * ENOUGH_BOARDS and boards_are_cheap:
        return False  # a rare slow board may be still to come
    return all(_is_clear(ratio, boards, fail_over) for ratio in table.ratios)


def undecided(tables: Sequence[TimingTable], fail_over: float | None) -> list[TimingTable]:
    """The tables that neither show nor rule out the slowdown. None, once any table shows it."""
    if fail_over is None:
        return []
    gated = [t for t in tables if len(t.rows) > 1 and any(row.is_baseline for row in t.rows)]
    rows = sum(len(table.ratios) for table in gated)
    found = {
        table: {gate.decide(ratio, fail_over, _EARLY_FOR_THE_GATE, rows) for ratio in table.ratios}
        for table in gated
    }
    if any("slower" in decisions for decisions in found.values()):
        return []
    return [table for table, decisions in found.items() if "undecided" in decisions]


def boards_lacking(table: TimingTable) -> int:
    """How many more boards the row nearest to a verdict of faster needs for it, or else 0."""
    needs = [] if table.workload.cases else [ratio.boards_needed() for ratio in table.ratios]
    return min((need - table.boards for need in needs if need > table.boards), default=0)


def _is_clear(ratio: Ratio, boards: int | None, fail_over: float | None) -> bool:
    if fail_over is not None and gate.decide(ratio, fail_over, _EARLY) == "undecided":
        return False
    if ratio.half_width(_EARLY) <= _PRECISE and ratio.judge() == ratio.judge(boards=boards):
        return True
    low, high = ratio.interval(_EARLY)
    clear = ratio.judge(confidence=_EARLY, boards=boards) != "inconclusive"
    far = low > 1.5 or high < 1 / 1.5
    return clear and ratio.half_width() <= (2 * _PRECISE_IF_CLEAR if far else _PRECISE_IF_CLEAR)
