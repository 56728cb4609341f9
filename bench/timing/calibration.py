"""A few untimed boards that give each row's rough time per board, and its peak memory."""

from collections.abc import Callable, Sequence

from bench.formatting import duration
from bench.timing.sampler import Sampler
from bench.timing.tables import TimingRow, TimingTable

_ENOUGH_SECONDS = 0.002  # of a row's sample, or of making its boards, for a rough time
_LONG_SECONDS = 0.3  # after a first sample of every row that takes this long, another would not pay
_MOST_BOARDS = 2048
_FAR_BEHIND = 10  # times as slow as a rival


def calibrate(table: TimingTable, sampler: Sampler, clock: Callable[[], float]) -> None:
    """Fill in the table's estimates, by timing each row on ever more boards."""
    workload = table.workload
    table.boards_hash = workload.digest()
    if not table.own_rows:
        return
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


def drop_hopeless(table: TimingTable, tables: Sequence[TimingTable], slow_seconds: float) -> None:
    """Drop a solver from this size on, if it is slow, far behind a rival, and not catching up.

    The baseline is a rival only for a lone solver, since it is the others that are being raced.
    """
    cells, series = table.workload.cells, [each for each in tables if each.is_like(table)]
    smaller = [each for each in series if cells / 10 <= each.workload.cells < cells]
    if table.workload.cases or not smaller:
        return
    before, rows = smaller[0], table.own_rows

    def is_hopeless(row: TimingRow) -> bool:
        others = [each for each in rows if each != row]
        rivals = [each for each in others if not each.is_baseline] or others
        rival = min(rivals, key=table.estimates.__getitem__, default=row)
        if table.estimates[row] < slow_seconds or not before.estimates.keys() >= {row, rival}:
            return False
        lag, earlier_lag = (each.estimates[row] / each.estimates[rival] for each in (table, before))
        # Rough times are off by a factor of two or three, so only a steep gain counts.
        is_catching_up = earlier_lag / lag > (cells / before.workload.cells) ** 0.5
        return lag > _FAR_BEHIND and not is_catching_up

    for row in list(filter(is_hopeless, rows)):
        took = duration(table.estimates[row], 1)
        reason = f"too slow to matter, at about {took} for a board of {cells:,} cells"
        for each in series:
            if each.workload.cells >= cells and row in each.rows:
                each.leave_out(row, "outpaced", reason)
