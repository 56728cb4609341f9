"""A speed-up with its 95% interval, and what may be claimed from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bench.results.schema import Judgement, Samples

Values = NDArray[np.float64]

LEAST_EFFECT = 0.02
ENOUGH_BOARDS = 1000  # to meet, 99 times in 100, a kind of board that comes once in 200
_RARE_BOARD = 100  # times as slow as the average
_WIDEST = math.log(1e6)  # the interval from a single round


@dataclass(frozen=True)
class Ratio:
    """A speed-up, kept as the estimate and standard error of its logarithm."""

    log: float
    standard_error: float
    degrees_of_freedom: float
    alternative: "Ratio | None" = None  # another reading, which the interval spans too

    @staticmethod
    def from_interval(value: float, high: float, groups: int) -> "Ratio":
        error = math.log(high / value) / _t_quantile(groups - 1, 0.95) if groups > 1 else 0
        return Ratio(math.log(value), abs(error), groups - 1)

    @property
    def value(self) -> float:
        return math.exp(self.log)

    def spanning(self, log: float) -> "Ratio":
        """Widen the interval to cover one of the same width around another estimate."""
        other = self.alternative.spanning(log) if self.alternative else None
        return replace(self, alternative=replace(self, log=log, alternative=other))

    def over(self, other: "Ratio") -> "Ratio":
        """The quotient of two independent estimates, with Welch's degrees of freedom."""
        alternative = None
        if self.alternative and other.alternative:
            alternative = self.alternative.over(other.alternative)
        variances = [
            (each.standard_error**2 + 1e-30, each.degrees_of_freedom) for each in (self, other)
        ]
        total, freedom = sum(variance for variance, _ in variances), 0.0
        if all(count for _, count in variances):
            freedom = total**2 / sum(variance**2 / count for variance, count in variances)
        return Ratio(self.log - other.log, math.sqrt(total), freedom, alternative)

    def half_width(self, confidence: float = 0.95) -> float:
        low, high = self.interval(confidence)
        return math.log(high / low) / 2

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        half = _WIDEST
        if self.degrees_of_freedom >= 1:
            t = _t_quantile(round(self.degrees_of_freedom, 1), confidence)
            half = min(half, t * self.standard_error)
        ends = [math.exp(self.log - half), math.exp(self.log + half)]
        if self.alternative:
            ends += self.alternative.interval(confidence)
        return min(ends), max(ends)

    def boards_needed(self) -> int:
        """The boards that `faster` needs to survive one very slow board, or 0 if not faster."""
        low = self.interval()[0]
        return min(ENOUGH_BOARDS, int(_RARE_BOARD / (low - 1)) + 1) if low > 1 + LEAST_EFFECT else 0

    def judge(
        self,
        least_effect: float = LEAST_EFFECT,
        confidence: float = 0.95,
        boards: int | None = None,
    ) -> Judgement:
        """A difference is claimed only when the whole interval lies beyond the least effect.

        If the boards are a small sample, `faster` must also survive one more, very slow board.
        """
        (low, high), least = self.interval(confidence), 1 + least_effect
        if low > least:
            few = boards is not None and boards < ENOUGH_BOARDS and low <= 1 + _RARE_BOARD / boards
            return "inconclusive" if few else "faster"
        if high < 1 / least:
            return "slower"
        return "same" if low >= 1 / least and high <= least else "inconclusive"


def speedup(samples: Samples, against: Samples) -> Ratio:
    """How much faster than `against`, which took the same boards in the same rounds."""
    mine, theirs = (np.array(each.seconds)[:, 0] for each in (samples, against))
    return ratio_of_totals(theirs, mine, samples.processes, samples.rounds)


def are_paired(one: Samples | None, other: Samples | None) -> bool:
    """Whether both took the same boards in the same rounds, as `speedup` needs."""
    return bool(one and other and (one.processes, one.boards) == (other.processes, other.boards))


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
    ratio = None
    for groups in [*filter(len, groupings), range(len(above))]:
        ratio = Ratio(log, _jackknife(above, below, groups), _degrees_of_freedom(groups), ratio)
    assert ratio
    return ratio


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
