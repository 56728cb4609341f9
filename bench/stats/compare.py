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
_COLD = math.log(2.5)  # the most that cold caches added to a time
_FEWEST_ROUNDS = 10  # in both runs together, to tell how a row follows the yardstick


@dataclass(frozen=True)
class Change:
    old: Timing
    new: Timing
    speedup: Ratio | None  # None if a file has no raw samples
    drift: float = 1  # the factor by which the machine surely made the new time longer
    confidence: float = 0.95  # that a verdict needs

    @property
    def judgement(self) -> Judgement:
        if self.speedup is None:
            return "inconclusive"
        return self.speedup.judge(LEAST_EFFECT_BETWEEN_RUNS, self.confidence)

    @property
    def least_seen(self) -> float | None:
        """About how large a change of time, as a share, would have been shown in this row."""
        if self.speedup is None:
            return None
        return (1 + LEAST_EFFECT_BETWEEN_RUNS) * math.exp(
            self.speedup.half_width(self.confidence)
        ) - 1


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
    """Rows of a solver whose source is the same share one 5% chance of a false verdict."""
    before, after = (
        {(t.solver, t.mode, t.family, t.cells): t for t in result.timings} for result in (old, new)
    )
    other_cases = [
        key for key in after if key in before and _differ_in_cases(before[key], after[key])
    ]
    common = [key for key in after if key in before and key not in other_cases]
    hashes = {solver.name: solver.source_hash for solver in old.solvers if solver.source_hash}
    edited = {
        s.name
        for s in new.solvers
        if s.source_hash and hashes.get(s.name, s.source_hash) != s.source_hash
    }
    shared_confidence = 1 - 0.05 / max(1, sum(key[0] not in edited for key in common))
    return Changes(
        old,
        new,
        changes=[
            _change(before[key], after[key], 0.95 if key[0] in edited else shared_confidence)
            for key in common
        ],
        only_old=[before[key] for key in before if key not in after],
        only_new=[after[key] for key in after if key not in before],
        incomparable=[after[key] for key in other_cases],
    )


def _differ_in_cases(old: Timing, new: Timing) -> bool:
    """Whether the runs timed different cases, which unlike two seeds cannot be compared."""
    hashes = {timing.samples.boards_hash for timing in (old, new) if timing.samples}
    return new.family == "cases" and len(hashes) > 1


def _change(old: Timing, new: Timing, confidence: float) -> Change:
    if old.samples is None or new.samples is None:
        return Change(old, new, None)
    measured = old.seconds_per_board / new.seconds_per_board
    speedup = change_between(old.samples, new.samples, measured)
    if cold := old.was_cold - new.was_cold:
        warm = (each._replace(log=each.log - cold * _COLD) for each in speedup.readings)
        estimate = statistics.median([speedup.log, speedup.log - cold * _COLD, 0])
        speedup = Ratio(estimate, (*speedup.readings, *warm))
    return Change(old, new, speedup, sure_drift(old.samples, new.samples), confidence)


def change_between(old: Samples, new: Samples, measured: float) -> Ratio:
    """How much faster `new` is than `old`, whose two times have the ratio `measured`.

    Each sample is measured in yardsticks, which takes out the machine's drift. But a busy machine
    does not slow all solvers alike: a neighbour on the same core can slow the yardstick by 70% and
    a native search by 25%. So the interval also spans the change with only the sure drift taken
    out. The estimate is as much as both agree on.
    """
    methods = filter(None, [_paired(old, new), in_yardsticks(old).over(in_yardsticks(new))])
    corrected = min(methods, key=Ratio.half_width)
    cautious = math.log(measured * sure_drift(old, new))
    readings = (reading._replace(log=cautious) for reading in corrected.readings)
    return Ratio(statistics.median([corrected.log, cautious, 0]), (*corrected.readings, *readings))


def sure_drift(old: Samples, new: Samples) -> float:
    """A factor by which the machine surely made this row's time longer in the new run.

    The rounds within each run show how closely the row follows the yardstick. That is believed at
    the low end of its interval, and only for a drift no wider than those rounds have seen.
    """
    x, y = (
        np.concatenate([logs - logs.mean() for logs in map(np.log, tables)]).ravel()
        for tables in ((old.yardstick, new.yardstick), (old.seconds, new.seconds))
    )
    if len(x) < _FEWEST_ROUNDS or not x @ x:
        return 1
    slope = x @ y / (x @ x)
    error = math.sqrt(np.sum((y - slope * x) ** 2) / (len(x) - 3) / (x @ x))
    seen = np.ptp(np.quantile(x, [0.1, 0.9]))
    drift = math.log(np.mean(new.yardstick) / np.mean(old.yardstick))
    return math.exp(np.clip(slope - 2 * error, 0, 1) * np.clip(drift, -seen, seen))


def in_yardsticks(samples: Samples) -> Ratio:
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
