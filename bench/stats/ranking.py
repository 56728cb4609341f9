"""Give timings their ranks, and their speed-ups over a baseline that took the same boards."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from bench.errors import InputError, suggestion
from bench.results.schema import Result, Samples, Timing
from bench.stats.ratio import are_paired, sampled_boards, seconds_per_board, speedup


def add_speedup(timing: Timing, baseline: Samples | None, extra_startup: float) -> Timing:
    if baseline is None or timing.samples is None:
        blank = dict.fromkeys(["speedup", "speedup_low", "speedup_high", "versus_baseline"])
        blank |= dict.fromkeys(["baseline_seconds_per_board", "repaid_after"])
        return replace(timing, too_few_boards=False, **blank)
    ratio, baseline_seconds = speedup(timing.samples, baseline), seconds_per_board(baseline)
    is_baseline = timing.samples is baseline
    low, high = (1.0, 1.0) if is_baseline else ratio.interval()
    judgement = "same" if is_baseline else ratio.judge(boards=sampled_boards(timing.samples))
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
        too_few_boards=judgement != "faster" and ratio.judge() == "faster",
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
    pairs = [
        (t.samples, theirs.get((t.mode, t.family, t.cells), t.samples)) for t in result.timings
    ]
    if not all(are_paired(*pair) for pair in pairs):
        raise InputError("--baseline: this run gave its solvers different boards. Run them again.")
    startups = {solver.name: solver.startup_seconds or 0 for solver in result.solvers}
    timings = [
        add_speedup(t, theirs.get((t.mode, t.family, t.cells)), startups[t.solver] - startups[name])
        for t in result.timings
    ]
    solvers = [replace(solver, same_as_baseline=False) for solver in result.solvers]
    return replace(
        result, solvers=solvers, baseline=name, timings=timings, fail_over=None, absent_baseline=""
    )


def ranks(fastest_first: Sequence[Samples], baseline: Samples | None = None) -> list[int]:
    """A row's rank is one more than the number of rows that are clearly faster.

    The baseline counts as faster on any number of boards, as it does in a row's verdict.
    """
    found: list[int] = []
    for place, row in enumerate(fastest_first):
        boards = sampled_boards(row)
        faster = sum(
            speedup(above, row).judge(boards=None if above is baseline else boards) == "faster"
            for above in fastest_first[:place]
        )
        found.append(max([faster + 1, *found]))
    return found
