"""A speed-up with its 95% interval, and what may be claimed from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.results.schema import Judgement, Samples

Values = NDArray[np.float64]

LEAST_EFFECT = 0.02
ENOUGH_BOARDS = 1000  # to meet, 99 times in 100, a kind of board that comes once in 200
_WIDEST = math.log(1e6)  # the interval from a single round


class Reading(NamedTuple):
    """One estimate of a logarithm."""

    log: float
    standard_error: float
    degrees_of_freedom: float

    def half_width(self, confidence: float) -> float:
        if self.degrees_of_freedom < 1:
            return _WIDEST
        t = _t_quantile(round(self.degrees_of_freedom, 1), confidence)
        return min(_WIDEST, t * self.standard_error)

    def minus(self, other: "Reading") -> "Reading":
        """The difference of two independent estimates, with Welch's degrees of freedom."""
        variances = [
            (each.standard_error**2 + 1e-30, each.degrees_of_freedom) for each in (self, other)
        ]
        total, freedom = sum(variance for variance, _ in variances), 0.0
        if all(count for _, count in variances):
            freedom = total**2 / sum(variance**2 / count for variance, count in variances)
        return Reading(self.log - other.log, math.sqrt(total), freedom)


@dataclass(frozen=True)
class Ratio:
    """A speed-up, kept as its logarithm. Its interval spans the intervals of all its readings."""

    log: float
    readings: tuple[Reading, ...]

    @staticmethod
    def of(log: float, standard_error: float, degrees_of_freedom: float) -> "Ratio":
        return Ratio(log, (Reading(log, standard_error, degrees_of_freedom),))

    @staticmethod
    def from_interval(value: float, high: float, groups: int) -> "Ratio":
        error = math.log(high / value) / _t_quantile(groups - 1, 0.95) if groups > 1 else 0
        return Ratio.of(math.log(value), abs(error), max(0, groups - 1))

    @property
    def value(self) -> float:
        return math.exp(self.log)

    def inverse(self) -> "Ratio":
        return Ratio(-self.log, tuple(each._replace(log=-each.log) for each in self.readings))

    def over(self, other: "Ratio") -> "Ratio":
        """The quotient of two independent ratios."""
        readings = (mine.minus(theirs) for mine in self.readings for theirs in other.readings)
        return Ratio(self.log - other.log, tuple(readings))

    def half_width(self, confidence: float = 0.95) -> float:
        low, high = self.interval(confidence)
        return math.log(high / low) / 2

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        low = min(each.log - each.half_width(confidence) for each in self.readings)
        high = max(each.log + each.half_width(confidence) for each in self.readings)
        return math.exp(low), math.exp(high)

    def judge(self, least_effect: float = LEAST_EFFECT, confidence: float = 0.95) -> Judgement:
        """A difference is claimed only when the whole interval lies beyond the least effect."""
        (low, high), least = self.interval(confidence), 1 + least_effect
        if low > least:
            return "faster"
        if high < 1 / least:
            return "slower"
        return "same" if low >= 1 / least and high <= least else "inconclusive"


def speedup(samples: Samples, against: Samples) -> Ratio:
    """How much faster than `against` in one run. Each mean is of all the boards that it got."""
    if (samples.processes, samples.rounds) != (against.processes, against.rounds):
        return mean_time(against).over(mean_time(samples))
    mine, theirs = (np.array(each.seconds)[:, 0] for each in (samples, against))
    return ratio_of_totals(theirs, mine, samples.processes, samples.rounds)


def mean_time(samples: Samples) -> Ratio:
    """The time per board by itself. Its interval holds the machine's changes of speed too."""
    times = np.array(samples.seconds)[:, 0]
    return ratio_of_totals(times, np.ones(len(times)), samples.processes, samples.rounds)


def seconds_per_board(samples: Samples) -> float:
    return float(np.mean(samples.seconds))


def sampled_boards(samples: Samples) -> int | None:
    """How many boards were drawn from a family. A user's own cases are not a sample."""
    return None if samples.same_boards else samples.boards[0] * len(set(samples.rounds))


def ratio_of_totals(above: Values, below: Values, *groupings: Sequence[int]) -> Ratio:
    """The ratio of two sums over rounds, with the jackknife's standard error.

    Rounds that share a process share its luck, such as its memory layout, so a group of them is
    only one observation. The error is also worked out by leaving out each group, with the groups
    less one as its degrees of freedom, and the interval spans every reading.
    """
    log = math.log(above.sum() / below.sum())
    distinct = dict.fromkeys(map(tuple, [*filter(len, groupings), range(len(above))]))
    readings = (Reading(log, _jackknife(above, below, g), _degrees_of_freedom(g)) for g in distinct)
    return Ratio(log, tuple(readings))


def _degrees_of_freedom(groups: Sequence[int]) -> float:
    """Groups of unequal sizes count for fewer: this is Kish's effective number, less one."""
    sizes = np.unique(groups, return_counts=True)[1]
    return max(1, float(sizes.sum() ** 2 / (sizes @ sizes)) - 1) if len(sizes) > 1 else 0


def _jackknife(above: Values, below: Values, groups: Sequence[int]) -> float:
    labels = np.unique(groups, return_inverse=True)[1]
    count = labels.max() + 1
    if count < 2:
        return 0
    rest_above, rest_below = (
        np.maximum(values.sum() - np.bincount(labels, values), values.min())
        for values in (above, below)
    )
    return float(np.sqrt((count - 1) * np.log(rest_above / rest_below).var()))


@cache
def _t_quantile(degrees_of_freedom: float, confidence: float) -> float:
    from scipy.special import stdtrit  # scipy.stats has the same, and takes far longer to import

    return float(stdtrit(degrees_of_freedom, (1 + confidence) / 2))
