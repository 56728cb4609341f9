"""A row's change from one saved run to another, with the machine's drift taken out.

Each sample is measured in yardsticks. But solvers do not all feel the machine alike: a neighbour on
the same core can slow the yardstick by 70% and a branchy native search by 25%, while a slower clock
slows both equally. Two runs cannot show which happened, so the interval spans both readings.
"""

import math
from dataclasses import dataclass

import numpy as np

from bench.results.schema import Samples
from bench.timing.statistics import Levels, Ratio, Table, levels, summed, telling, trusted

_USUAL_SLOPE = 0.3  # in size; scant evidence of a slope is shrunk towards none
# A spell of crowded caches can outlast a run, so its processes agree more than two runs do.
_SHARED_LUCK = 1.25


@dataclass(frozen=True)
class _Run:
    times: Table
    yardstick: Table
    cost: Table  # how hard each slice is, relative to their mean

    @classmethod
    def of(cls, samples: Samples, slices: list[int]) -> "_Run":
        times, yardstick = (np.array(t)[:, slices] for t in (samples.seconds, samples.yardstick))
        best = times.min(axis=0)
        return cls(times, yardstick, best / best.mean())

    @property
    def pace(self) -> float:
        return float(np.log(self.yardstick).mean())

    def in_yardsticks(self, cost: Table, slope: float = 0) -> Levels:
        """With a `slope`, as if every sample had been taken at the run's mean pace."""
        felt = self.yardstick * (self.yardstick / math.exp(self.pace)) ** slope
        return levels(self.times, felt, cost)


def change(old: Samples, new: Samples) -> Ratio:
    """How much faster `new` is than `old`."""
    shared = min(len(old.boards), len(new.boards))
    same_boards = old.boards_hash == new.boards_hash and old.boards[:shared] == new.boards[:shared]
    first, second = (
        _Run.of(each, telling(each.boards[:shared] if same_boards else each.boards))
        for each in (old, new)
    )
    cost = np.sqrt(first.cost * second.cost) if same_boards else np.ones(1)

    def reading(slope: float) -> Ratio:
        before, after = (run.in_yardsticks(cost, slope) for run in (first, second))
        if not same_boards:  # part of the difference is the luck of the draw: an error too
            return summed(before.total, -after.total, luck=[first.cost, second.cost])
        return trusted(
            summed(before.typical, -after.typical),
            summed(before.total, -after.total),
            excess=summed(before.total - before.typical, after.typical - after.total),
        )

    (slope, slope_error), drift = _slope(first, second), second.pace - first.pace
    felt = reading(slope)
    error = _SHARED_LUCK * math.hypot(felt.error, slope_error * drift)
    return Ratio(felt.log + slope * drift, error, felt.freedom, rival=reading(0))


def standard_error(samples: Samples) -> float:
    """What this row's scatter will bring to a comparison with another run."""
    run = _Run.of(samples, telling(samples.boards))
    return summed(run.in_yardsticks(run.cost).typical).error


def _slope(*runs: _Run) -> tuple[float, float]:
    """How a row's log time in yardsticks moves with the machine's pace, and the standard error.

    It is 0 for a solver that slows as the yardstick does, and -1 for one that never slows. This is
    a ridge regression over processes, each measured from its own run's mean.
    """
    paces, times = (
        np.concatenate([values - values.mean() for values in by_run])
        for by_run in (
            [np.log(run.yardstick).mean(axis=1) for run in runs],
            [run.in_yardsticks(run.cost).typical for run in runs],
        )
    )
    spread, freedom = float(paces @ paces), len(paces) - len(runs) - 1
    if freedom < 2 or spread < 1e-9:
        return 0, 0
    scatter = float(np.sum((times - paces * (paces @ times) / spread) ** 2)) / freedom
    weight = spread + scatter / _USUAL_SLOPE**2
    return float(np.clip(paces @ times / weight, -1, 1)), math.sqrt(scatter * spread) / weight
