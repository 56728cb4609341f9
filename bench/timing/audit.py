"""Take the rank from a solver whose times do not hold all of its work.

One kind keeps answers on disk, and so is quick only on boards that it has met. The other works
while its timer is not running, or has tampered with the clock.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from bench.boards.workload import Slice
from bench.timing.sampler import Sampler
from bench.timing.tables import Pace, TimingRow, TimingTable

_MANY_SIZES = 9
_SLICES = 14  # that a table keeps for each pace
_FEWEST_TRIALS = 3  # each takes one slice that the solver has met, and one that it has not
_MOST_DECOY_CELLS = 100_000
_MOST_CELLS_IN_A_TRIAL = 204_800
_STEADY_SECONDS = 0.02  # a sample this long is not made by a hiccup of the machine
_SUSPICIOUS = 1.5  # times as long on unseen boards, in one trial

_CLOCK_TRIALS = 8  # of which a solver must fail every one
_MOST_UNREPORTED = 0.1  # as a share of the reported time
_TRANSPORT_MARGIN = 2  # on the time that a solver which does nothing needs for the same boards

_REMEMBERS = (
    "it is much quicker on boards that it has met before, even in a new process, so it seems to "
    "keep answers on disk"
)
_UNREPORTED = (
    "its process takes clearly longer than the timer inside it reports, so it seems to work "
    "outside its calls, or to change the clock"
)


def keep_slices(table: TimingTable, slices: Mapping[Pace, list[Slice]]) -> None:
    """Keep the first slices that the rows have met, to give them again in the audit."""
    for pace, met in slices.items():
        kept = table.first_slices.setdefault(pace, [])
        kept += (each.first(_trial_size(each.batch.cells)) for each in met[: _SLICES - len(kept)])


def give_decoys(tables: Sequence[TimingTable], sampler: Sampler) -> None:
    """Have rows of the user's cases meet generated boards too, as no unseen case can be made."""
    for table in tables:
        if table.own_rows and table.workload.cases and table.workload.cells <= _MOST_DECOY_CELLS:
            pace = table.paces[table.rows[0]]
            decoys = [
                table.workload.decoy_slice(n, min(pace.slice_size, 64)) for n in range(_SLICES)
            ]
            keep_slices(table, {pace: decoys})
            for decoy in decoys:
                for row in table.own_rows:
                    sampler.sample(table, row, decoy)


def audit(tables: Sequence[TimingTable], sampler: Sampler) -> None:
    for table in _sample_of(tables):
        unseen = _unseen_slices(table)
        for row in list(table.rows):
            if _hides_time(table, row, unseen, sampler):
                sampler.faults.leave_out(row.solver, "unreported", _UNREPORTED)
        for pace, slices in table.first_slices.items():
            rows = [row for row in table.own_rows if table.paces[row] == pace]
            for row in _remembering(table, rows, slices, sampler):
                sampler.faults.leave_out(row.solver, "remembers", _REMEMBERS)


def _sample_of(tables: Sequence[TimingTable]) -> Iterator[TimingTable]:
    """Every table, but of many sizes only about one for each factor of ten."""
    for table in tables:
        series = [each for each in tables if each.is_like(table)]
        if len(series) < _MANY_SIZES or series.index(table) % 4 == 0:
            yield table


def _trial_size(cells: int) -> int:
    return max(1, _MOST_CELLS_IN_A_TRIAL // cells)


def _unseen_slices(table: TimingTable) -> Callable[[int, int], Slice]:
    """A function from a trial's number and a size to new boards, which the rows share."""
    return cache(lambda _, size: table.workload.unseen_slice(size))


def _hides_time(
    table: TimingTable, row: TimingRow, unseen: Callable[[int, int], Slice], sampler: Sampler
) -> bool:
    """Whether the row's round trips take longer than its times and the transport explain.

    A busy machine can lengthen any one round trip, so a single sound trial clears it.
    """
    reported = table.paces[row].boards * sum(each.seconds[row] for each in table.rounds)
    if table.unreported_seconds[row] <= _MOST_UNREPORTED * reported:
        return False
    for trial in range(_CLOCK_TRIALS):
        boards = unseen(trial, min(table.paces[row].slice_size, _trial_size(table.workload.cells)))
        if (outcome := sampler.sample(table, row, boards)) is None:
            return False
        transport = _TRANSPORT_MARGIN * sampler.transport_seconds(boards, row.mode)
        if outcome.seconds_outside - transport <= (1 + _MOST_UNREPORTED) * outcome.seconds:
            return False
    return True


def _remembering(
    table: TimingTable, rows: list[TimingRow], slices: list[Slice], sampler: Sampler
) -> list[TimingRow]:
    """The rows that are clearly slower on new boards than on those of an earlier process.

    An honest solver soon has a trial that is no slower, so it costs only a few.
    """
    trials: dict[TimingRow, list[tuple[float, float]]] = {row: [] for row in rows}
    for seen in slices:
        suspects = [row for row in rows if row in table.rows and not _cleared(trials[row])]
        if not suspects:
            break
        unseen = table.workload.unseen_slice(len(seen.batch))
        for row in suspects:
            # The unseen boards go second, so that a cold start cannot count against the solver.
            old, new = (sampler.sample(table, row, boards) for boards in (seen, unseen))
            if old and new:
                trials[row].append((old.seconds, new.seconds))
    return [row for row in rows if _exposed(trials[row])]


def _cleared(pairs: list[tuple[float, float]]) -> bool:
    """Whether enough trials were no slower on unseen boards. A long one counts twice."""
    honest = [old for old, new in pairs if new < _SUSPICIOUS * old]
    weight = sum(1 + (old > _STEADY_SECONDS) for old in honest)
    return weight > 1 + (len(pairs) - len(honest)) / 6


def _exposed(pairs: list[tuple[float, float]]) -> bool:
    """Large boards differ severalfold by chance, so a few trials must show a much wider gap."""
    if len(pairs) < _FEWEST_TRIALS or _cleared(pairs):
        return False
    ratios = sorted(new / max(old, 1e-12) for old, new in pairs)
    return ratios[len(ratios) // 2] > 2 if len(pairs) == _SLICES else ratios[0] > 5
