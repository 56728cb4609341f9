"""Convert an older result as it is loaded, so that no other code need know of its version.

In version 1.0 the samples have another shape, and there are sentences where later results also hold
fields. Up to version 1.2, all the solvers of a workload took the same boards in lock-step.
"""

import re

from msgspec import UNSET
from msgspec.structs import replace

from bench.results.schema import Failure, LeftOut, Match, Result, Samples, SolverResult, Timing

_FAR_SLOWER = 30
_LEFT_OUT = {"too slow": "timeout", "too much memory": "memory", "its MAX_CELLS": "max-cells"}


def migrate(result: Result) -> Result:
    result = replace(result, timings=list(map(_timing, result.timings)))
    if not result.paced:
        result = replace(result, timings=[_in_lock_step(t, result) for t in result.timings])
    if any(solver.form for solver in result.solvers):
        return result
    solvers, left_out = map(_solver, result.solvers), map(_left_out, result.left_out)
    return replace(result, solvers=list(solvers), left_out=list(left_out))


def with_saved_samples(result: Result) -> Result:
    """Put the old samples back, so that saving an old result again loses none of them."""
    timings = [
        replace(timing, samples=timing.samples_as_saved, samples_as_saved=UNSET)
        if timing.samples_as_saved
        else timing
        for timing in result.timings
    ]
    return replace(result, timings=timings)


def _in_lock_step(timing: Timing, result: Result) -> Timing:
    """Mark a row whose samples were so short that its caches had no time to warm up."""
    slowest = max(
        each.seconds_per_board
        for each in result.timings
        if (each.mode, each.family, each.cells) == (timing.mode, timing.family, timing.cells)
    )
    is_cold = timing.mode == "call" and slowest > _FAR_SLOWER * timing.seconds_per_board
    return replace(timing, was_cold=is_cold)


def _solver(solver: SolverResult) -> SolverResult:
    form = solver.taken_as.partition(" (")[0].removeprefix("a ")
    form = form.removesuffix(" solver").removesuffix(" program")
    error = re.search(r"[Ee]rror: (.*)", solver.detail)
    return replace(
        solver,
        form="function" if form.startswith("the function") else form,
        cause=error[1] if error else solver.detail,
        optional=not solver.source,
        failures=[_failure(failure, solver) for failure in solver.failures],
    )


def _failure(failure: Failure, solver: SolverResult) -> Failure:
    if failure.mistake and not failure.match:  # only an exact match was reported
        tried = solver.boards_by_mode.get(failure.mode, solver.boards)
        return replace(failure, match=Match(alike=tried, compared=tried))
    if failure.verdict == "wrong":
        if isinstance(failure.got, int):
            return failure
        return replace(failure, cause="no output" if failure.got == "nothing" else "bad output")
    line = re.match(r".*?:([1-9]\d{0,8}): ", failure.detail)
    if failure.verdict == "undefined-behaviour" and line:
        return replace(failure, line=int(line[1]))
    named = re.findall(r"\b(?:\w+(?:Error|Exception)|SIG[A-Z]+)\b|exited \(\d+\)", failure.detail)
    opening = failure.detail.partition("\n")[0].removesuffix(", at:")
    return replace(failure, cause=named[-1] if named else opening)


def _timing(timing: Timing) -> Timing:
    """Make each of the old samples a round of its own, in the group of the process that took it.

    Version 1.0 timed the same slices of boards in each process. Only the largest slices counted.
    """
    old = timing.samples
    if old is None or old.processes:
        return timing
    size = max(old.boards)
    counted = [at for at, boards in enumerate(old.boards) if boards == size]
    samples = Samples(
        rounds=[at for _ in old.rounds for at in counted],
        processes=[process for process in old.rounds for _ in counted],
        boards=[size],
        seconds=[[row[at]] for row in old.seconds for at in counted],
        yardstick=[[row[at]] for row in old.yardstick for at in counted],
        boards_hash=old.boards_hash,
        same_boards=timing.family == "cases",
    )
    boards = timing.boards or min(2**62, size * len(counted))
    return replace(timing, samples=samples, samples_as_saved=old, boards=boards)


def _left_out(row: LeftOut) -> LeftOut:
    causes = (cause for opening, cause in _LEFT_OUT.items() if row.reason.startswith(opening))
    return replace(row, cause=next(causes, ""))
