"""Share out the time: how many boards each row takes in a round, and how many in a slice.

Rows of about the same speed form a tier, and take the same boards, so that a close race is not
decided by the luck of the boards. Every tier gets the same time, so a fast one gets more boards.
"""

import math
import statistics
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bench.boards.workload import power_of_two
from bench.formatting import duration
from bench.stats.ratio import ENOUGH_BOARDS
from bench.timing.budget import TimeBudget
from bench.timing.tables import Pace, TimingRow, TimingTable

Tier = list[TimingRow]  # fastest first

SMALL_BOARD = 1000  # cells, at most
_WIDEST_TIER = 4  # a factor between the times of its fastest and its slowest row
_CALL_SECONDS, _SAMPLE_SECONDS = 2e-6, 1.3e-3  # roughly what the harness adds, outside the timer

# What a tier gets in the first pass, at an effort of 1.
_TIER_SECONDS = 0.1  # and twice that with the baseline, on which every speed-up rests
_FEWEST_BOARDS, _FEWEST_PAIRED_BOARDS = 16, 8  # the luck of shared boards mostly cancels
_LEAST_EFFORT = 0.05

_CHEAP_SECONDS = 0.6  # within which the fastest tier on large boards gets ENOUGH_BOARDS
# A fast winner gets these however slow the boards are to make, if the budget has room.
_WINNERS_BOARDS, _FAST_SECONDS = 300, 0.001

# For the slowest row of a pair: short enough that both meet the same machine. More rows get more.
_SLICE_SECONDS = 0.003
_BATCH_SECONDS = 0.5
_MOST_BOARDS_IN_A_SLICE, _MOST_CELLS_IN_A_SLICE = 4096, 1_638_400
_OUTLIER = 50  # times as slow as the baseline and as the middle row


def set_paces(tables: Sequence[TimingTable], budget: TimeBudget, spare_seconds: float) -> int:
    """Pace every row so that the first pass fits its budget. Return its rounds per group.

    A run that is behind, as on a busy machine, also gives up as much as half of its effort to fit
    the `spare_seconds` that it has left for samples.
    """
    for table in tables:
        _leave_out_outliers(table, budget.seconds)

    room = budget.first_pass_seconds / max(2, len(tables) / 3)  # for any one tier's fewest boards

    def pass_seconds(effort: float, rounds_per_group: int) -> float:
        rounds = rounds_per_group * budget.fewest_groups
        for table in tables:
            table.paces = dict(_paces(table, budget, effort, rounds, room))
        return rounds * sum(map(round_seconds, tables))

    # Slow rows cannot take less than a board, and must not starve the quick ones of theirs.
    most = max(
        budget.first_pass_seconds, pass_seconds(_LEAST_EFFORT, 2) + budget.first_pass_seconds / 4
    )
    effort = budget.effort
    while True:
        planned = pass_seconds(effort, 2)
        is_behind = planned > spare_seconds and effort > 0.6 * budget.effort
        is_over_budget = planned > most
        if not (is_behind or is_over_budget):
            break
        effort *= 0.8
    if planned <= 2 * budget.first_pass_seconds:
        return 2
    pass_seconds(effort, 1)  # even one board in a round takes long
    return 1


def round_seconds(table: TimingTable) -> float:
    """About how long one round of the table takes."""
    paces = {row: table.paces[row] for row in table.rows}
    own = sum(pace.boards * _cost(table, row, pace.slice_size) for row, pace in paces.items())
    return own + max((pace.boards for pace in paces.values()), default=0) * table.making_seconds


def _paces(
    table: TimingTable, budget: TimeBudget, effort: float, rounds: int, room: float
) -> Iterator[tuple[TimingRow, Pace]]:
    """No tier goes further than a faster one, so only the first waits for new boards."""
    rows, cases = sorted(table.rows, key=table.estimates.__getitem__), table.workload.cases
    most = math.inf
    for place, tier in enumerate(filter(None, [rows] if cases else _tiers(table, rows))):
        size = _slice_size(table, tier)
        cost = sum(_cost(table, row, size) for row in tier) + (0 if place else table.making_seconds)
        share = effort * _TIER_SECONDS * (1 + any(row.is_baseline for row in tier))
        fewest = _fewest_boards(table, tier, cost, budget, effort, room, leads=place == 0)
        # Powers of two, so that the rounds of two runs line up.
        exponent = max(round(math.log2(share / cost / rounds)), math.log2(fewest / rounds), 0)
        boards = most = min(most, 2 ** math.ceil(exponent))
        if cases:
            boards = len(cases)
        elif any(row.mode == "batch" for row in tier):
            boards = max(boards, size)
        yield from ((row, Pace(int(boards), int(min(size, boards)))) for row in tier)


def _tiers(table: TimingTable, rows: Tier) -> list[Tier]:
    """Split the rows at the widest gaps in their times, until no tier is too wide."""
    costs = [table.estimates[row] + _CALL_SECONDS * (table.workload.mode == "call") for row in rows]
    if not rows or costs[-1] <= _WIDEST_TIER * costs[0]:
        return [rows]
    gaps = [slower / faster for faster, slower in pairwise(costs)]
    cut = 1 + gaps.index(max(gaps))
    return _tiers(table, rows[:cut]) + _tiers(table, rows[cut:])


def _fewest_boards(
    table: TimingTable,
    tier: Tier,
    cost: float,
    budget: TimeBudget,
    effort: float,
    room: float,
    *,
    leads: bool,
) -> float:
    """The least that a tier gets in the first pass, if one board costs it so many seconds."""
    if table.workload.cells <= SMALL_BOARD:
        return ENOUGH_BOARDS if ENOUGH_BOARDS * cost <= room else min(1, effort) * room / 2 / cost
    if leads and ENOUGH_BOARDS * cost <= effort * _CHEAP_SECONDS:
        return ENOUGH_BOARDS
    fewest = effort * (_FEWEST_PAIRED_BOARDS if len(tier) == len(table.rows) else _FEWEST_BOARDS)
    if leads and table.estimates[tier[0]] <= max(_FAST_SECONDS, table.making_seconds):
        affordable = budget.effort * room / cost
        return _WINNERS_BOARDS if affordable >= _WINNERS_BOARDS else max(fewest, affordable / 2)
    return fewest


def _slice_size(table: TimingTable, tier: Tier) -> int:
    workload, slowest = table.workload, table.estimates[tier[-1]]
    if any(row.mode == "batch" for row in tier):
        return min(workload.batch_size, power_of_two(_BATCH_SECONDS / slowest))
    seconds = _SLICE_SECONDS * max(1, len(table.rows) / 2)
    most = min(_MOST_BOARDS_IN_A_SLICE, _MOST_CELLS_IN_A_SLICE / workload.cells)
    return power_of_two(min(most, seconds / slowest))


def _cost(table: TimingTable, row: TimingRow, slice_size: int) -> float:
    """What a board costs a row, with the harness's own work around its sample."""
    around = _SAMPLE_SECONDS / slice_size + _CALL_SECONDS * (row.mode == "call")
    return table.estimates[row] + around


def _leave_out_outliers(table: TimingTable, seconds: float) -> None:
    """Drop a row that is far too slow for the user's cases, since no row may skip any of those."""
    rows, cases = table.own_rows, table.workload.cases
    if not cases or len(rows) <= 2 or table.workload.mode == "program":
        return
    usual = statistics.median(table.estimates[row] for row in rows)
    usual = max([usual, *(table.estimates[row] for row in table.rows if row.is_baseline)])
    for row in rows:
        estimate = table.estimates[row]
        if estimate > _OUTLIER * usual and estimate * len(cases) > seconds / 8:
            reason = (
                f"too slow for your cases, at about {duration(estimate)} per board. To get its "
                "time, run it with only one other solver."
            )
            table.leave_out(row, "slow", reason)
