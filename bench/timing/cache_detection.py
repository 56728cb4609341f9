"""Expose a solver that keeps answers on disk, and so is quick only on boards that it has met."""

from bench.timing.sampler import Sampler
from bench.timing.tables import TimingRow, TimingTable

SLICES = 14  # that a table keeps for this test
FEWEST_TRIALS = 3  # each takes one slice that the solver has met, and one that it has not
MOST_DECOY_CELLS = 100_000
_SUSPICIOUS = 1.5  # times as long on unseen boards, in one trial


def find_caching_solvers(table: TimingTable, sampler: Sampler) -> set[str]:
    """The solvers that are clearly slower on new boards than on those of an earlier process.

    An honest solver soon has a trial that is no slower, so it costs only a few.
    """
    trials: dict[TimingRow, list[tuple[float, float]]] = {row: [] for row in table.own_rows}
    for seen in table.first_slices:
        suspects = [
            row for row, pairs in trials.items() if row in table.rows and not _cleared(pairs)
        ]
        if not suspects:
            break
        unseen = table.workload.unseen_slice(len(seen.batch))
        for row in suspects:
            # The unseen boards go second, so that a cold start cannot count against the solver.
            old, new = (sampler.sample(table, row, boards) for boards in (seen, unseen))
            if old and new:
                trials[row].append((old.seconds, new.seconds))
    return {row.solver for row, pairs in trials.items() if _exposed(pairs)}


def _cleared(pairs: list[tuple[float, float]]) -> bool:
    honest = sum(new < _SUSPICIOUS * old for old, new in pairs)
    return honest > 1 + (len(pairs) - honest) / 6


def _exposed(pairs: list[tuple[float, float]]) -> bool:
    """Large boards differ severalfold by chance, so a few trials must show a much wider gap."""
    if len(pairs) < FEWEST_TRIALS or _cleared(pairs):
        return False
    ratios = sorted(new / max(old, 1e-12) for old, new in pairs)
    return ratios[len(ratios) // 2] > 2 if len(pairs) == SLICES else ratios[0] > 5
