"""Files from version 1.0 hold sentences where later ones also hold fields. This fills those in.

No other code reads facts out of ladderbench's own English. These sentences can no longer change.
"""

import re

from msgspec.structs import replace

from bench.results.schema import Failure, LeftOut, Result, SolverResult, Timing

_LEFT_OUT = {"too slow": "timeout", "too much memory": "memory", "its MAX_CELLS": "max-cells"}


def migrate(result: Result) -> Result:
    if any(solver.form for solver in result.solvers):
        return result
    return replace(
        result,
        solvers=list(map(_solver, result.solvers)),
        timings=list(map(_timing, result.timings)),
        left_out=list(map(_left_out, result.left_out)),
    )


def _solver(solver: SolverResult) -> SolverResult:
    form = solver.taken_as.partition(" (")[0].removeprefix("a ")
    form = form.removesuffix(" solver").removesuffix(" program")
    error = re.search(r"[Ee]rror: (.*)", solver.detail)
    return replace(
        solver,
        form="function" if form.startswith("the function") else form,
        cause=error[1] if error else solver.detail,
        optional=not solver.source,
        failures=list(map(_failure, solver.failures)),
    )


def _failure(failure: Failure) -> Failure:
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
    """Only the slices of the largest size counted towards the time."""
    if timing.samples is None or timing.boards is not None:
        return timing
    largest = max(timing.samples.boards)
    return replace(timing, boards=min(2**62, largest * timing.samples.boards.count(largest)))


def _left_out(row: LeftOut) -> LeftOut:
    causes = (cause for opening, cause in _LEFT_OUT.items() if row.reason.startswith(opening))
    return replace(row, cause=next(causes, ""))
