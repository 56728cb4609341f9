"""Ranks within a table, and growth across tables."""

from collections.abc import Sequence

import numpy as np

from bench.results.schema import Samples, Timing
from bench.stats.ratio import sampled_boards, speedup


def ranks(fastest_first: Sequence[Samples], baseline: Samples | None = None) -> list[int]:
    """A row's rank is one more than the number of rows that are clearly faster.

    Being called slower than the baseline takes no least number of boards, so nor does this.
    """
    found: list[int] = []
    for place, row in enumerate(fastest_first):
        boards = sampled_boards(row)
        faster = sum(
            speedup(above, row).judge(boards=None if above is baseline else boards) == "faster"
            for above in fastest_first[:place]
        )
        found.append(max([faster + 1, *found]))
    return found


def growth_exponent(timings: Sequence[Timing]) -> float | None:
    """The k for which time best fits cells ** k, if there are three sizes or more."""
    if len({timing.cells for timing in timings}) < 3:
        return None
    cells, seconds = np.log([(float(t.cells), t.seconds_per_board) for t in timings]).T
    cells -= cells.mean()
    return float(cells @ seconds / (cells @ cells)) if cells.any() else None
