"""Find the sizes at which one solver overtakes another.

Two solvers cross only if each is clearly the faster at some size. Between those sizes, the
logarithm of their speed-up is interpolated over the logarithm of the size. The ends of its interval
are interpolated in the same way, and give the crossover's interval.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np

from bench.results.schema import Crossover, Judgement, Mode, Timing
from bench.stats.ranking import speedup_between
from bench.stats.ratio import LEAST_EFFECT, Ratio, Values

WIDEST_STEP = 4  # a factor between two sizes, beyond which the curve between them is unknown
_LEAST_LEAD = 0.05  # on each side
_CLEAR: tuple[Judgement, ...] = ("faster", "slower")
_ANYTHING = 1e9  # a margin

Curve = Mapping[int, Timing]  # a solver's timings, by size


def find_crossovers(timings: Sequence[Timing]) -> list[Crossover]:
    series: dict[tuple[Mode, str], dict[str, dict[int, Timing]]] = {}
    for timing in timings:
        if timing.family != "cases":  # the user's boards may differ in more than their size
            curves = series.setdefault((timing.mode, timing.family), {})
            curves.setdefault(timing.solver, {})[timing.cells] = timing
    return [
        crossover
        for curves in series.values()
        for crossover in sorted(
            (each for pair in combinations(curves.values(), 2) for each in _crossings(*pair)),
            key=lambda each: each.cells,
        )
    ]


def _crossings(one: Curve, other: Curve) -> Iterator[Crossover]:
    if len(sizes := sorted(one.keys() & other.keys())) < 2:
        return
    ratios = [speedup_between(one[cells], other[cells]) for cells in sizes]
    # Twins must not cross by chance, so they need a wider lead, and confidence for all the sizes
    # together. For two solvers that are no twins, any verdict will do.
    is_strict = _may_be_twins(ratios)
    least, risk = (_LEAST_LEAD, 0.05 / len(sizes)) if is_strict else (LEAST_EFFECT, 0.05)
    verdicts = [ratio.judge(least, 1 - risk) for ratio in ratios]
    clear = [at for at, verdict in enumerate(verdicts) if verdict in _CLEAR]
    places, leads = np.log(sizes), np.array([ratio.log for ratio in ratios])
    # Noise alone makes bends about as large as itself, so the two are not added.
    margins = np.maximum([ratio.half_width() for ratio in ratios], _bends(places, leads))
    for first, last in pairwise(clear):
        if verdicts[first] != verdicts[last]:
            below, above, sign = (one, other, 1) if leads[first] > 0 else (other, one, -1)
            part = slice(first, last + 1)
            low, cells, high = (
                _end_of_lead(places[part], sign * leads[part] + side * margins[part])
                for side in (-1, 0, 1)
            )
            yield Crossover(
                mode=one[sizes[0]].mode,
                family=one[sizes[0]].family,
                faster_below=below[sizes[0]].solver,
                faster_above=above[sizes[0]].solver,
                cells=cells,
                cells_low=low,
                cells_high=high,
            )


def _may_be_twins(ratios: Sequence[Ratio]) -> bool:
    """False if one is twice as fast at some size, or has a lead at three sizes."""
    leads = [ratio.judge(_LEAST_LEAD) for ratio in ratios]
    return max(map(leads.count, _CLEAR)) < 3 and not any(r.judge(1) in _CLEAR for r in ratios)


def _bends(places: Values, leads: Values) -> Values:
    """How far the true curve may be from the straight lines that meet at each point.

    That is as far as the point lies from the line between its neighbours. So a sudden step, as when
    a solver changes its method, is placed only somewhere between two sizes.
    """
    if len(places) < 3:
        return np.full(len(places), _ANYTHING)
    steps = np.diff(places)
    chords = (leads[:-2] * steps[1:] + leads[2:] * steps[:-1]) / (steps[1:] + steps[:-1])
    bends = np.pad(abs(leads[1:-1] - chords), 1, mode="edge")
    gaps = np.flatnonzero(steps > math.log(WIDEST_STEP))
    bends[gaps] = bends[gaps + 1] = _ANYTHING
    return bends


def _end_of_lead(places: Values, leads: Values) -> int:
    """The size at which a lead runs out. If it comes and goes, its stretches are added up."""
    fine = np.linspace(places[0], places[-1], 1000)
    share = np.mean(np.interp(fine, places, leads) > 0)
    return round(math.exp(places[0] + share * (places[-1] - places[0])))
