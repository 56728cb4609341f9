"""Compare two saved runs, row by row."""

import math
import statistics
from dataclasses import dataclass

import numpy as np

from bench.results.schema import Judgement, Result, Samples, Timing
from bench.stats.ratio import Ratio, Values, ratio_of_totals

# The yardstick cancels most drift between runs but not all, so this is wider than within a run.
LEAST_EFFECT_BETWEEN_RUNS = 0.03
_FEWEST_BLOCKS = 3


@dataclass(frozen=True)
class Change:
    old: Timing
    new: Timing
    speedup: Ratio | None  # None if a file has no raw samples

    @property
    def judgement(self) -> Judgement:
        return self.speedup.judge(LEAST_EFFECT_BETWEEN_RUNS) if self.speedup else "inconclusive"

    @property
    def least_seen(self) -> float | None:
        """About how large a change of time, as a share, would have been shown in this row."""
        if self.speedup is None:
            return None
        return (1 + LEAST_EFFECT_BETWEEN_RUNS) * math.exp(self.speedup.half_width()) - 1


@dataclass(frozen=True, repr=False)
class Changes:
    old: Result
    new: Result
    changes: list[Change]
    only_old: list[Timing]
    only_new: list[Timing]
    incomparable: list[Timing]  # the new run's rows that both have, but on other cases
    paths: tuple[str, ...] = ("", "")  # of the two runs, where they came from files


def compare_runs(old: Result, new: Result) -> Changes:
    before, after = (
        {(t.solver, t.mode, t.family, t.cells): t for t in result.timings} for result in (old, new)
    )
    other_cases = [
        key for key in after if key in before and _differ_in_cases(before[key], after[key])
    ]
    return Changes(
        old,
        new,
        changes=[
            _change(before[key], after[key])
            for key in after
            if key in before and key not in other_cases
        ],
        only_old=[before[key] for key in before if key not in after],
        only_new=[after[key] for key in after if key not in before],
        incomparable=[after[key] for key in other_cases],
    )


def _differ_in_cases(old: Timing, new: Timing) -> bool:
    """Whether the runs timed different cases, which unlike two seeds cannot be compared."""
    hashes = {timing.samples.boards_hash for timing in (old, new) if timing.samples}
    return new.family == "cases" and len(hashes) > 1


def _change(old: Timing, new: Timing) -> Change:
    if old.samples is None or new.samples is None:
        return Change(old, new, None)
    measured = old.seconds_per_board / new.seconds_per_board
    return Change(old, new, change_between(old.samples, new.samples, measured))


def change_between(old: Samples, new: Samples, measured: float) -> Ratio:
    """How much faster `new` is than `old`, whose two times have the ratio `measured`.

    Each sample is measured in yardsticks. But a busy machine does not slow all solvers alike: a
    neighbour on the same core can slow the yardstick by 70% and a native search by 25%, while a
    slower clock slows both equally. Two runs cannot show which happened, so the interval spans the
    corrected change and the measured one. The estimate is as much as both agree on.
    """
    corrected = _paired(old, new) or _in_yardsticks(old).over(_in_yardsticks(new))
    as_measured = (reading._replace(log=math.log(measured)) for reading in corrected.readings)
    agreed = statistics.median([corrected.log, math.log(measured), 0])
    return Ratio(agreed, (*corrected.readings, *as_measured))


def _in_yardsticks(samples: Samples) -> Ratio:
    """A run's mean time by itself, for runs of different boards."""
    times, groups = _in_blocks(samples, 1, len(samples.rounds))
    return ratio_of_totals(times, np.ones(len(times)), groups, samples.rounds)


def _paired(old: Samples, new: Samples) -> Ratio | None:
    """The paired speed-up of two runs of one seed, or None if they share too few boards.

    The boards that both reached are paired, in blocks that hold whole rounds of either run.
    """
    block = math.lcm(old.boards[0], new.boards[0])
    blocks = min(each.boards[0] * len(each.rounds) for each in (old, new)) // block
    if old.boards_hash != new.boards_hash or blocks < _FEWEST_BLOCKS:
        return None
    (before, old_groups), (after, new_groups) = (
        _in_blocks(each, block // each.boards[0], blocks) for each in (old, new)
    )
    return ratio_of_totals(before, after, old_groups, new_groups)


def _in_blocks(samples: Samples, rounds: int, blocks: int) -> tuple[Values, list[int]]:
    """Each block's time in yardsticks, and its group of processes."""
    seconds, yardstick = (
        np.array(table)[: rounds * blocks].reshape(blocks, rounds)
        for table in (samples.seconds, samples.yardstick)
    )
    return (seconds / yardstick).mean(axis=1), samples.processes[: rounds * blocks : rounds]
