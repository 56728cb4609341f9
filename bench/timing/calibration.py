"""A few untimed boards that give each row's rough time per board, and its peak memory."""

from collections.abc import Callable, Sequence

from bench.formatting import duration
from bench.timing.sampler import Sampler
from bench.timing.tables import TimingRow, TimingTable

_ENOUGH_SECONDS = 0.002  # of a row's sample, or of making its boards, for a rough time
_LONG_SECONDS = 0.3  # after a first sample of every row that takes this long, another would not pay
_MOST_BOARDS = 2048
_FAR_BEHIND = 10  # times as slow as a rival


def calibrate(
    tables: Sequence[TimingTable], sampler: Sampler, clock: Callable[[], float], slow_seconds: float
) -> None:
    """Fill in each table's estimates, smallest size first, and leave out the outpaced rows.

    A row that took over `slow_seconds` at one size will take no less at the next. So it need not
    be tried there while that time is far behind a rival's.
    """
    for at, table in enumerate(tables):
        table.boards_hash = table.workload.digest()
        smaller = [each for each in tables[:at] if each.is_like(table) and not each.workload.cases]
        known = smaller[-1].estimates if smaller else {}
        slow = {row: known[row] for row in table.own_rows if known.get(row, 0) > slow_seconds}
        table.estimates |= slow
        _estimate(table, [row for row in table.rows if row not in slow], sampler, clock)
        for row in sorted(slow, key=slow.__getitem__):
            if not _is_far_behind(table, row):
                _estimate(table, [row], sampler, clock)
            if row in table.rows and _is_far_behind(table, row):
                took = duration(table.estimates[row], 1)
                table.leave_out(row, "outpaced", f"too slow to matter, at {took} a board or more")


def _is_far_behind(table: TimingTable, row: TimingRow) -> bool:
    """The baseline is a rival only for a lone solver, since it is the others that are raced."""
    others = [each for each in table.own_rows if each != row]
    rivals = [each for each in others if not each.is_baseline] or others
    return any(table.estimates[row] > _FAR_BEHIND * table.estimates[each] for each in rivals)


def _estimate(
    table: TimingTable, rows: Sequence[TimingRow], sampler: Sampler, clock: Callable[[], float]
) -> None:
    """Time each of these rows on ever more boards."""
    if not (rows and table.own_rows):
        return
    workload, began = table.workload, clock()
    first = workload.calibration_slice(workload.batch_size if workload.mode == "batch" else 1)
    table.making_seconds = (clock() - began) / len(first.batch)
    for row in rows:
        if not table.stands_in(row) and (outcome := sampler.sample(table, row, first, weigh=True)):
            table.peak_bytes[row] = outcome.peak_bytes
            table.estimates[row] = max(1e-9, outcome.seconds / len(first.batch))

    # A first call may have compiled something, so it is believed only if every row's was long.
    if all(table.estimates.get(row, 0) > _LONG_SECONDS for row in rows if row in table.rows):
        return
    count = 2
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
