"""A few untimed boards that settle a table's sizes: how many boards to a slice and to a round."""

import statistics
from collections.abc import Callable

from bench.stats.ratio import ENOUGH_BOARDS
from bench.timing.sampler import Sampler
from bench.timing.table import Table
from bench.wording import duration
from bench.workload.timed import power_of_two

# For the slowest row of a pair: short enough that both meet the same machine. More rows get more.
_SLICE_SECONDS = 0.003
_BATCH_SECONDS = 0.5
_ROUND_SECONDS = 0.08
_LONG_SECONDS = 0.3  # after a step that takes this long, another would not pay
_MOST_BOARDS = 4096  # in a slice
_OUTLIER = 10  # times as slow as the baseline and as the middle row


def pilot(table: Table, sampler: Sampler, seconds: float, clock: Callable[[], float]) -> None:
    """`seconds` is about what the table will have."""
    workload = table.workload
    table.boards_hash = workload.digest()
    first = workload.pilot(workload.batch_size if workload.mode == "batch" else 1)
    for row in table.own_rows:
        if outcome := sampler.sample(table, row, first, weigh=True):
            table.peak_bytes[row] = outcome.peak_bytes
            table.estimates[row] = outcome.seconds / len(first.batch)

    count, wall_per_board = 2, sum(table.estimates.values())
    # The first call may have compiled something, so only a very long one is believed at once.
    while table.own_rows and not (
        count == 2 and min(table.estimates.values()) > _LONG_SECONDS and _is_estimated(table)
    ):
        began = clock()
        boards = workload.pilot(count)
        for row in table.rows:
            if outcome := sampler.sample(table, row, boards):
                estimate = outcome.seconds / len(boards.batch)
                table.estimates[row] = min(estimate, table.estimates.get(row, estimate))
        wall_per_board = (clock() - began) / len(boards.batch)
        if (
            count * _slowest(table) > _SLICE_SECONDS / 4
            or count >= _MOST_BOARDS // 4
            or wall_per_board * count > _LONG_SECONDS
        ):
            break
        count *= 4

    before = sum(table.estimates[row] for row in table.rows if row in table.estimates)
    _leave_out_outliers(table, seconds)
    if not table.own_rows:
        return
    wall_per_board = max(wall_per_board - before, 0) + sum(
        table.estimates[row] for row in table.rows
    )
    if workload.mode == "batch":
        table.slice_size = min(workload.batch_size, power_of_two(_BATCH_SECONDS / _slowest(table)))
    else:
        slice_seconds = _SLICE_SECONDS * max(1, len(table.rows) / 2)
        table.slice_size = power_of_two(min(_MOST_BOARDS, slice_seconds / _slowest(table)))
    round_boards = min(_ROUND_SECONDS, seconds / 12) / wall_per_board
    table.slices_per_round = power_of_two(round_boards / table.slice_size)


def _is_estimated(table: Table) -> bool:
    return all(row in table.estimates for row in table.rows)


def _slowest(table: Table) -> float:
    return max((table.estimates.get(row, 0) for row in table.rows), default=0) or 1e-9


def _leave_out_outliers(table: Table, seconds: float) -> None:
    """All rows take the same boards, so one very slow solver would leave the others too few."""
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
            reason = f"too slow to take the same boards as the others, at about {duration(estimate)} each"
            table.leave_out(row, "slow", f"{reason}. Time it against one other solver.")
