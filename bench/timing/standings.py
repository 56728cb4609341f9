"""Turn one heat's rows into ranked timings, and say which rows are still in doubt."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from bench.results.schema import Timing
from bench.timing import drift, statistics
from bench.timing.rows import Row

_PRECISE_ENOUGH = 0.005  # standard error against the yardstick


class Standings:
    def __init__(self, rows: Sequence[Row], baseline: str) -> None:
        self._samples = {row: samples for row in rows if (samples := row.samples())}
        self._baseline = next((row for row in self._samples if row.solver == baseline), None)
        # The order is that of the paired ratios to one row. Times alone would mislead: a slow row
        # takes fewer boards, and a row in doubt more rounds.
        anchor = self._baseline or next(iter(self._samples), None)
        listed = (row for row in self._samples if not row.stands_in)
        self._order = sorted(listed, key=lambda row: -self._ratio(row, anchor or row).log)

    def timings(self, startups: Mapping[str, float]) -> list[Timing]:
        ranks = zip(self._order, self._ranks(), strict=True)
        return [self._timing(row, rank, startups) for row, rank in ranks]

    def in_doubt(self) -> set[Row]:
        """Rows that cannot yet be judged against the baseline, or against a neighbour."""
        pairs = [*pairwise(self._order)]
        pairs += [(row, self._baseline) for row in self._order if self._baseline]
        return {
            row for pair in pairs if self._ratio(*pair).judge() == "inconclusive" for row in pair
        }

    def imprecise(self) -> set[Row]:
        """Rows for which more processes would sharpen a later comparison."""
        errors = {row: drift.standard_error(self._samples[row]) for row in self._order}
        return {row for row, error in errors.items() if error > _PRECISE_ENOUGH}

    def _ranks(self) -> list[int]:
        """A new rank begins only where every row above is faster than every row below."""
        ranks: list[int] = []
        for place in range(len(self._order)):
            above, below = self._order[:place], self._order[place:]
            apart = all(self._ratio(a, b).judge() == "faster" for a in above[::-1] for b in below)
            ranks.append(place + 1 if apart else ranks[-1])
        return ranks

    def _ratio(self, row: Row, against: Row) -> statistics.Ratio:
        if row is against:
            return statistics.Ratio(0, 0, 1)
        return statistics.speedup(self._samples[row], self._samples[against])

    def _timing(self, row: Row, rank: int, startups: Mapping[str, float]) -> Timing:
        ratio = self._baseline and self._ratio(row, self._baseline)
        low, high = ratio.interval() if ratio else (None, None)
        seconds = statistics.seconds_per_board(self._samples[row])
        repaid_after = None
        if self._baseline and ratio and ratio.judge() == "faster" and row.mode != "program":
            debt = startups.get(row.solver, 0) - startups.get(self._baseline.solver, 0)
            saving = seconds * (ratio.value - 1)
            repaid_after = max(0, math.ceil(debt / saving))
        return Timing(
            solver=row.solver,
            mode=row.mode,
            family=row.heat.family,
            cells=row.heat.cells,
            seconds_per_board=seconds,
            speedup=ratio.value if ratio else None,
            speedup_low=low,
            speedup_high=high,
            versus_baseline=ratio.judge() if ratio else None,
            rank=rank,
            peak_bytes=row.peak_bytes,
            repaid_after=repaid_after,
            samples=self._samples[row],
        )
