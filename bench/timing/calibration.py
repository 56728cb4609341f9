"""A few untimed boards that settle a table's sizes: how many boards to a slice and to a round."""

import statistics
from collections.abc import Callable

from bench.boards.workload import power_of_two
from bench.formatting import duration
from bench.stats.ratio import ENOUGH_BOARDS
from bench.timing.sampler import Sampler
from bench.timing.tables import TimingTable

# For the slowest row of a pair: short enough that both meet the same machine. More rows get more.
_SLICE_SECONDS = 0.003
_BATCH_SECONDS = 0.5
_ROUND_SECONDS = 0.08
_LONG_SECONDS = 0.3  # after a step that takes this long, another would not pay
_MOST_BOARDS = 4096  # in a slice
_OUTLIER = 50  # times as slow as the baseline and as the middle row


def calibrate(
    table: TimingTable, sampler: Sampler, seconds: float, clock: Callable[[], float]
) -> None:
    """Set the table's slice and round sizes. `seconds` is about how long it will be timed."""
    workload = table.workload
    table.boards_hash = workload.digest()
    first = workload.calibration_slice(workload.batch_size if workload.mode == "batch" else 1)
    for row in table.own_rows:
        if outcome := sampler.sample(table, row, first, weigh=True):
            table.peak_bytes[row] = outcome.peak_bytes
            table.estimates[row] = outcome.seconds / len(first.batch)

    # A first call may have compiled something, so it is believed only if every row's was long.
    quickest = min((table.estimates.get(row, 0) for row in table.rows), default=0)
    overhead = 0.0 if quickest > _LONG_SECONDS else _refine_estimates(table, sampler, clock)
    _leave_out_outliers(table, seconds)
    if not table.own_rows:
        return
    if workload.mode == "batch":
        table.slice_size = min(workload.batch_size, power_of_two(_BATCH_SECONDS / _slowest(table)))
    else:
        slice_seconds = _SLICE_SECONDS * max(1, len(table.rows) / 2)
        table.slice_size = power_of_two(min(_MOST_BOARDS, slice_seconds / _slowest(table)))
    seconds_per_board = overhead + max(_total(table), 1e-9)
    round_boards = min(_ROUND_SECONDS, seconds / 12) / seconds_per_board
    table.slices_per_round = power_of_two(round_boards / table.slice_size)


def _refine_estimates(table: TimingTable, sampler: Sampler, clock: Callable[[], float]) -> float:
    """Time ever more boards, and return the harness's own seconds per board."""
    count = 2
    while True:
        began = clock()
        boards = table.workload.calibration_slice(count)
        for row in table.rows:
            if outcome := sampler.sample(table, row, boards):
                estimate = outcome.seconds / len(boards.batch)
                table.estimates[row] = min(estimate, table.estimates.get(row, estimate))
        took = clock() - began
        fills_a_slice = 4 * count * _slowest(table) > _SLICE_SECONDS or 4 * count > _MOST_BOARDS
        if fills_a_slice or took > _LONG_SECONDS:
            return max(0, took / len(boards.batch) - _total(table))
        count *= 4


def _total(table: TimingTable) -> float:
    return sum(table.estimates.get(row, 0) for row in table.rows)


def _slowest(table: TimingTable) -> float:
    return max((table.estimates.get(row, 0) for row in table.rows), default=0) or 1e-9


def _leave_out_outliers(table: TimingTable, seconds: float) -> None:
    """Drop a very slow row. All rows take the same boards, so the others would get too few."""
    rows = table.own_rows
    if len(rows) <= 2 or table.workload.mode == "program":
        return
    usual = statistics.median(table.estimates[row] for row in rows)
    usual = max([usual, *(table.estimates[row] for row in table.rows if row.is_baseline)])
    wanted = len(table.workload.cases) * 8 or max(
        8, min(ENOUGH_BOARDS, 10**6 // table.workload.cells)
    )
    for row in rows:
        estimate = table.estimates[row]
        if estimate > _OUTLIER * usual and estimate * wanted > seconds:
            reason = (
                f"too slow for this table, at about {duration(estimate)} per board. To get its "
                "time, run it with only one other solver."
            )
            table.leave_out(row, "slow", reason)
