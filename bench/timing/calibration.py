"""A few untimed boards that give each row's rough time per board, and its peak memory."""

from collections.abc import Callable

from bench.timing.sampler import Sampler
from bench.timing.tables import TimingTable

_ENOUGH_SECONDS = 0.002  # of a row's sample, or of making its boards, for a rough time
_LONG_SECONDS = 0.3  # after a first sample of every row that takes this long, another would not pay
_MOST_BOARDS = 2048


def calibrate(table: TimingTable, sampler: Sampler, clock: Callable[[], float]) -> None:
    """Fill in the table's estimates, by timing each row on ever more boards."""
    workload = table.workload
    table.boards_hash = workload.digest()
    began = clock()
    first = workload.calibration_slice(workload.batch_size if workload.mode == "batch" else 1)
    table.making_seconds = (clock() - began) / len(first.batch)
    for row in table.own_rows:
        if outcome := sampler.sample(table, row, first, weigh=True):
            table.peak_bytes[row] = outcome.peak_bytes
            table.estimates[row] = max(1e-9, outcome.seconds / len(first.batch))

    # A first call may have compiled something, so it is believed only if every row's was long.
    if all(table.estimates.get(row, 0) > _LONG_SECONDS for row in table.rows):
        return
    rows, count = list(table.rows), 2
    while rows and count <= _MOST_BOARDS:
        began = clock()
        boards = workload.calibration_slice(count)
        table.making_seconds = min(table.making_seconds, (clock() - began) / len(boards.batch))
        for row in rows:
            if outcome := sampler.sample(table, row, boards):
                estimate = max(1e-9, outcome.seconds / len(boards.batch))
                table.estimates[row] = min(estimate, table.estimates.get(row, estimate))
        rows = [
            row
            for row in rows
            if row in table.rows
            and count * max(table.estimates[row], table.making_seconds) < _ENOUGH_SECONDS
        ]
        count *= 4
