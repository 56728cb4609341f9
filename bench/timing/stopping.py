"""Decide whether a table has been timed enough.

It is looked at after every group, so it may stop early only on far stronger evidence than a verdict
needs. Otherwise stopping on a lucky spell would make false verdicts more common.
"""

from collections.abc import Sequence
from itertools import pairwise

from bench.results.schema import Samples
from bench.stats import gate
from bench.stats.compare import in_yardsticks
from bench.stats.ratio import ENOUGH_BOARDS, LEAST_EFFECT, Ratio, seconds_per_board, speedup
from bench.timing.budget import TimeBudget
from bench.timing.pacing import SMALL_BOARD, round_seconds
from bench.timing.tables import TimingRow, TimingTable

_EARLY = 0.999
_IN_OVERTIME = 0.99
_MOST_ROUNDS = 2000
_NARROW_LEAD = 1.5
_PRECISE_ALONE = 0.04  # the half-width that will do for a row's time by itself


def is_settled(table: TimingTable, budget: TimeBudget) -> bool:
    """Whether more rounds would tell nothing of use."""
    if len(table.rounds) >= _MOST_ROUNDS:
        return True
    if seconds_for_rare_boards(table):
        return False
    samples = table.samples()
    if len(samples) == 1:
        precision = min(_PRECISE_ALONE, budget.precision)
        return all(in_yardsticks(each).half_width() <= precision for each in samples.values())
    to_baseline = _against_baseline(samples)
    if (limit := budget.fail_over) is not None and to_baseline:
        return all(gate.decide(ratio, limit, _EARLY) != "undecided" for ratio in to_baseline)
    return all(
        ratio.judge(LEAST_EFFECT, _EARLY) != "inconclusive"
        and ratio.half_width() <= budget.precision
        for ratio in [*to_baseline, *(speedup(*pair) for pair in pairwise(samples.values()))]
    )


def is_steady(table: TimingTable) -> bool:
    """Whether `compare` could tell a modest change from these times, or else that is costly."""
    return table.workload.cells > SMALL_BOARD or all(
        in_yardsticks(samples).half_width() <= _PRECISE_ALONE
        for samples in table.samples().values()
    )


def worth_overtime(tables: Sequence[TimingTable], fail_over: float | None) -> list[TimingTable]:
    """The tables that leave the run's answer open: the gate's verdict, or else their winner."""
    if fail_over is None:
        return [table for table in tables if _winner_is_in_doubt(table)]
    ratios = {table: _against_baseline(table.samples()) for table in tables}
    rows = sum(map(len, ratios.values()))
    found = {
        table: {gate.decide(ratio, fail_over, _IN_OVERTIME, rows) for ratio in ratios[table]}
        for table in tables
    }
    if any("slower" in decisions for decisions in found.values()):
        return []
    return [table for table, decisions in found.items() if "undecided" in decisions]


def seconds_for_rare_boards(table: TimingTable) -> float:
    """How long until a narrow lead on small boards has met the rare slow ones that may undo it."""
    if table.workload.cases or table.workload.cells > SMALL_BOARD:
        return 0
    rounds = [
        ENOUGH_BOARDS / table.paces[row].boards - len(table.rounds)
        for (row, ahead), (_, behind) in pairwise(table.samples().items())
        if seconds_per_board(behind) < _NARROW_LEAD * seconds_per_board(ahead)
        and speedup(ahead, behind).judge() == "faster"
    ]
    return max([0, *rounds]) * round_seconds(table)


def _winner_is_in_doubt(table: TimingTable) -> bool:
    best = [each for row, each in table.samples().items() if not table.stands_in(row)][:2]
    return len(best) == 2 and speedup(*best).judge(LEAST_EFFECT, _IN_OVERTIME) == "inconclusive"


def _against_baseline(samples: dict[TimingRow, Samples]) -> list[Ratio]:
    return [
        speedup(samples[row], samples[baseline])
        for baseline in samples
        if baseline.is_baseline
        for row in samples
        if row != baseline
    ]
