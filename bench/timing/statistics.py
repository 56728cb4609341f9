"""From raw samples to ratios with 95% intervals.

Samples within one process share its luck (memory layout, core, neighbours), so they are no
independent evidence. Each process gives one number, and the interval is across processes.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bench.results.schema import Judgement, Samples

Table = NDArray[np.float64]  # a row for each process, a column for each slice

LEAST_EFFECT = 0.02
_WIDEST = math.log(1e6)  # the interval from a single process


@dataclass(frozen=True)
class Ratio:
    """A speed-up, kept as the mean and standard error of its logarithm."""

    log: float
    error: float
    freedom: float

    @property
    def value(self) -> float:
        return math.exp(self.log)

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        half = _WIDEST
        if self.freedom >= 1:
            half = min(half, _t(round(self.freedom, 1), confidence) * self.error)
        return math.exp(self.log - half), math.exp(self.log + half)

    def judge(self, least_effect: float = LEAST_EFFECT, confidence: float = 0.95) -> Judgement:
        """A difference is claimed only when the whole interval lies beyond the least effect."""
        (low, high), least = self.interval(confidence), 1 + least_effect
        if low > least:
            return "faster"
        if high < 1 / least:
            return "slower"
        return "same" if low >= 1 / least and high <= least else "inconclusive"


@cache
def _t(freedom: float, confidence: float) -> float:
    from scipy import stats

    return float(stats.t.ppf((1 + confidence) / 2, freedom))


def seconds_per_board(samples: Samples) -> float:
    slices = _telling(samples.boards)
    typical = np.median(np.array(samples.seconds)[:, slices], axis=0)
    return float(np.average(typical, weights=np.array(samples.boards)[slices]))


def speedup(samples: Samples, against: Samples) -> Ratio:
    """How much faster than `against`, from the slices that both took in the same rounds."""
    slices = _telling(samples.boards[: len(against.boards)])
    rounds = [number for number in samples.rounds if number in against.rounds]
    if not rounds:
        return Ratio(math.log(seconds_per_board(against) / seconds_per_board(samples)), 0, 0)
    mine, theirs = (
        np.array(each.seconds)[np.ix_([each.rounds.index(number) for number in rounds], slices)]
        for each in (samples, against)
    )
    slowdown = np.log(mine / theirs)
    weights = np.median(theirs, axis=0) * np.array(samples.boards)[slices]
    levels = np.median(slowdown, axis=1) + _lasting(slowdown, np.zeros_like(slowdown), weights)
    return Ratio(-float(levels.mean()), _error(levels), len(levels) - 1)


def change(old: Samples, new: Samples) -> Ratio:
    """How much faster `new` is than `old` from another run, each in units of its own yardstick."""
    shared = min(len(old.boards), len(new.boards))
    if old.boards_hash == new.boards_hash and old.boards[:shared] == new.boards[:shared]:
        slices = _telling(old.boards[:shared])
        before, after = (_in_yardsticks(each)[:, slices] for each in (old, new))
        cost = (np.median(before, axis=0) + np.median(after, axis=0)) / 2  # of each slice
        before, after = before - cost, after - cost
        shift = _lasting(after, before, np.exp(cost) * np.array(old.boards)[slices])
        luck = []
    else:  # some of the difference is then the luck of the boards
        before, after = (_in_yardsticks(each)[:, _telling(each.boards)] for each in (old, new))
        shift = 0.0
        luck = [np.median(table, axis=0) for table in (before, after)]
    levels = [np.median(table, axis=1) for table in (before, after)]
    log = float(levels[0].mean() - levels[1].mean() - shift)

    # Welch's interval, over every source of error.
    parts = [(_error(values) ** 2, len(values) - 1) for values in (*levels, *luck)]
    variance = sum(part for part, _ in parts)
    if not all(freedom for _, freedom in parts) or variance < 1e-100:
        return Ratio(log, 0, min(freedom for _, freedom in parts))
    return Ratio(
        log, variance**0.5, variance**2 / sum(part**2 / freedom for part, freedom in parts)
    )


def drift_error(samples: Samples) -> float:
    """The standard error that this row will bring to a comparison with another run."""
    table = _in_yardsticks(samples)[:, _telling(samples.boards)]
    return _error(np.median(table - np.median(table, axis=0), axis=1))


def _in_yardsticks(samples: Samples) -> Table:
    return np.log(np.array(samples.seconds) / np.array(samples.yardstick))


def _telling(boards: list[int]) -> list[int]:
    """The slices of the largest size: the small ones count only when there are no others."""
    return [at for at, count in enumerate(boards) if count == max(boards)]


def _lasting(table: Table, other: Table, weights: Table) -> float:
    """What a median over slices misses: boards on which a solver is always unusually slow or fast.

    A disturbance hits a slice in one process, but a costly board does so in nearly all. So a slice
    counts as unusual by the gap between its ranges of deviations in `table` and in `other`.
    """
    (low, high), (other_low, other_high) = (
        np.quantile(each - np.median(each, axis=1, keepdims=True), [0.1, 0.9], axis=0)
        for each in (table, other)
    )
    gap = np.maximum(0, low - other_high) + np.minimum(0, high - other_low)
    return float(np.log(np.average(np.exp(gap), weights=weights)))


def _error(values: Table) -> float:
    return float(values.std(ddof=1) / math.sqrt(len(values))) if len(values) > 1 else 0.0
