"""Give timings their ranks, and their speed-ups over the baseline and over each other."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from bench.errors import InputError, suggestion
from bench.results.schema import Result, Samples, Timing
from bench.stats.ratio import Ratio, seconds_per_board, speedup


def add_speedup(timing: Timing, baseline: Samples | None, extra_startup: float) -> Timing:
    if baseline is None or timing.samples is None:
        blank = dict.fromkeys(["speedup", "speedup_low", "speedup_high", "versus_baseline"])
        blank |= dict.fromkeys(["baseline_seconds_per_board", "repaid_after"])
        return replace(timing, too_few_boards=False, **blank)
    ratio, baseline_seconds = speedup(timing.samples, baseline), seconds_per_board(baseline)
    is_baseline = timing.samples is baseline
    low, high = (1.0, 1.0) if is_baseline else ratio.interval()
    judgement = "same" if is_baseline else ratio.judge()
    repaid_after = None
    if judgement == "faster" and timing.mode != "program":
        saved = baseline_seconds - seconds_per_board(timing.samples)
        repaid_after = max(0, math.ceil(extra_startup / saved))
    return replace(
        timing,
        baseline_seconds_per_board=baseline_seconds,
        speedup=ratio.value,
        speedup_low=low,
        speedup_high=high,
        versus_baseline=judgement,
        too_few_boards=False,
        repaid_after=repaid_after,
    )


def change_baseline(result: Result, word: str) -> Result:
    """The run with another of its solvers as the baseline, and so without its gate."""
    timed = [s for s in result.solvers if any(t.solver == s.name for t in result.timings)]
    chosen = [s for s in timed if s.name == word] or [s for s in timed if s.source == word]
    if not chosen:
        names = [solver.name for solver in timed]
        hint = suggestion(word, names) or f" It timed: {', '.join(names) or 'nothing'}."
        raise InputError(f"--baseline: this result has no times for {word!r}.{hint}")
    if (name := chosen[0].name) == result.baseline:
        return result
    theirs = {(t.mode, t.family, t.cells): t.samples for t in result.timings if t.solver == name}
    if not all(timing.samples for timing in result.timings):
        raise InputError("--baseline: this result holds no samples. Run its solvers again.")
    startups = {solver.name: solver.startup_seconds or 0 for solver in result.solvers}
    timings = [
        add_speedup(t, theirs.get((t.mode, t.family, t.cells)), startups[t.solver] - startups[name])
        for t in result.timings
    ]
    solvers = [replace(solver, same_as_baseline=False) for solver in result.solvers]
    return replace(
        result, solvers=solvers, baseline=name, timings=timings, fail_over=None, absent_baseline=""
    )


def ranks(fastest_first: Sequence[Samples]) -> list[int]:
    """A row's rank is one more than the number of rows that are clearly faster."""
    found: list[int] = []
    for place, row in enumerate(fastest_first):
        faster = sum(speedup(above, row).judge() == "faster" for above in fastest_first[:place])
        found.append(max([faster + 1, *found]))
    return found


def speedup_between(one: Timing, other: Timing) -> Ratio:
    """How much faster one row is than another of its workload. One with no samples may stand in."""
    if one.samples and other.samples:
        return speedup(one.samples, other.samples)
    groups = max(len(set(each.samples.processes)) if each.samples else 0 for each in (one, other))
    if one.speedup and one.speedup_high and other.speedup and other.speedup_high:
        mine = Ratio.from_interval(one.speedup, one.speedup_high, groups)
        return mine.over(Ratio.from_interval(other.speedup, other.speedup_high, groups))
    return Ratio.of(math.log(other.seconds_per_board / one.seconds_per_board), 0, 0)
