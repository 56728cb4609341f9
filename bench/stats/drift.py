"""A row's change from one saved run to another, with the machine's drift taken out.

Each sample is measured in yardsticks. But a busy machine does not slow all solvers alike: a
neighbour on the same core can slow the yardstick by 70% and a native search by 25%, while a slower
clock slows both equally. Two runs cannot show which happened, so the interval spans both readings.
"""

import math
from dataclasses import replace

import numpy as np

from bench.results.schema import Samples
from bench.stats import unpaired
from bench.stats.ratio import Ratio, Values, ratio_of_totals
from bench.stats.slope import ridge_slope

_FEWEST_BLOCKS = 3


def change(old: Samples, new: Samples) -> Ratio:
    """How much faster `new` is than `old`.

    Two runs of one seed take the same boards in the same order, so those that both reached are
    paired, in blocks that hold whole rounds of either run.
    """
    block = math.lcm(old.boards[0], new.boards[0])
    blocks = min(each.boards[0] * len(each.rounds) for each in (old, new)) // block
    paired = old.processes and new.processes and old.boards_hash == new.boards_hash
    if not paired or blocks < _FEWEST_BLOCKS:
        return unpaired.change(old, new)

    (before, old_pace, old_groups), (after, new_pace, new_groups) = (
        _in_blocks(each, block // each.boards[0], blocks) for each in (old, new)
    )
    processes = len(set(old_groups)) + len(set(new_groups))
    plain = ratio_of_totals(before, after, old_groups, new_groups)
    plain = replace(plain, degrees_of_freedom=min(plain.degrees_of_freedom, max(1, processes - 2)))
    drifts, changes = new_pace - old_pace, np.log(after / before)
    drift = float(drifts.mean())
    slope, slope_error = ridge_slope(drifts - drift, changes - changes.mean(), blocks - 2)
    error = math.hypot(plain.standard_error, slope_error * drift)
    return Ratio(plain.log + slope * drift, error, plain.degrees_of_freedom, alternative=plain)


def _in_blocks(samples: Samples, rounds: int, blocks: int) -> tuple[Values, Values, list[int]]:
    """Each block's time in yardsticks, the log of the yardstick's time, and its process."""
    seconds, yardstick = (
        np.array(table)[: rounds * blocks].reshape(blocks, rounds)
        for table in (samples.seconds, samples.yardstick)
    )
    processes = samples.processes[: rounds * blocks : rounds]
    return (seconds / yardstick).mean(axis=1), np.log(yardstick).mean(axis=1), processes
