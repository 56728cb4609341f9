"""From raw samples to ratios with 95% intervals.

Samples within one process share its luck (memory layout, core, neighbours), so they are no
independent evidence. Each process gives one number, and the interval is across processes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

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
    rival: "Ratio | None" = None  # another reading of the samples, which the interval also spans

    @property
    def value(self) -> float:
        return math.exp(self.log)

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        half = _WIDEST
        if self.freedom >= 1:
            half = min(half, _t(round(self.freedom, 1), confidence) * self.error)
        own = math.exp(self.log - half), math.exp(self.log + half)
        ends = (*own, *(self.rival.interval(confidence) if self.rival else ()))
        return min(ends), max(ends)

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
    from scipy.special import stdtrit  # scipy.stats has the same, and takes far longer to import

    return float(stdtrit(freedom, (1 + confidence) / 2))


class Levels(NamedTuple):
    """Two readings of a log time ratio, each with one value for each process."""

    typical: Table  # the median over the slices: sharp, but blind to spikes
    total: Table  # of the summed times: it misses nothing, disturbances included


def seconds_per_board(samples: Samples) -> float:
    return float(np.median(np.array(samples.seconds)[:, telling(samples.boards)], axis=0).mean())


def speedup(samples: Samples, against: Samples) -> Ratio:
    """How much faster than `against`, from the slices that both took in the same rounds."""
    slices = telling(samples.boards[: len(against.boards)])
    rounds = [number for number in samples.rounds if number in against.rounds]
    if not rounds:
        return Ratio(math.log(seconds_per_board(against) / seconds_per_board(samples)), 0, 0)
    mine, theirs = (
        np.array(each.seconds)[np.ix_([each.rounds.index(number) for number in rounds], slices)]
        for each in (samples, against)
    )
    typical, total = levels(theirs, mine)
    # Other boards would give another ratio, so its spread from slice to slice is an error too.
    luck = [np.median(np.log(theirs / mine), axis=0)] * (len(slices) > 1)
    return trusted(
        summed(typical, luck=luck), summed(total, luck=luck), excess=summed(total - typical)
    )


def trusted(typical: Ratio, total: Ratio, excess: Ratio) -> Ratio:
    """The typical reading, unless the totals depart from it in process after process.

    Then the spikes are a solver's own, such as a few very slow boards, and they count.
    """
    return total if excess.judge(confidence=0.99) in ("faster", "slower") else typical


def levels(times: Table, against: Table, cost: Table | float = 1) -> Levels:
    typical = np.median(np.log(times / cost / against), axis=1)
    return Levels(typical, np.log(times.sum(axis=1) / against.sum(axis=1)))


def telling(boards: list[int]) -> list[int]:
    """The slices of the largest size: the small ones count only when there are no others."""
    return [at for at, count in enumerate(boards) if count == max(boards)]


def summed(*groups: Table, luck: Sequence[Table] = ()) -> Ratio:
    """The sum of independent groups' trimmed means, with the Yuen-Welch standard error.

    Trimming keeps one wretched process from deciding. Groups in `luck` add only their error.
    """
    log, parts = 0.0, []
    for at, group in enumerate(map(np.sort, [*groups, *luck])):
        if len(group) < 2:
            return Ratio(sum(float(each.mean()) for each in groups), 0, 0)
        cut = len(group) // 6
        kept = group[cut : len(group) - cut]
        log += float(kept.mean()) * (at < len(groups))
        squares = float(group.clip(kept[0], kept[-1]).var()) * len(group)
        parts.append((squares / len(kept) / (len(kept) - 1) + 1e-30, len(kept) - 1))
    variance = sum(part for part, _ in parts)
    return Ratio(log, variance**0.5, variance**2 / sum(part**2 / n for part, n in parts))
