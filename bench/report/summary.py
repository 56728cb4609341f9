"""The one table of a run: solvers by workloads, with each column's winner marked."""

import math
import statistics

from bench.report import rankings
from bench.report.blocks import WINNER, Column, Table
from bench.report.rankings import Workload, workload
from bench.results.schema import Result, Timing
from bench.stats.ranks import growth_exponent
from bench.wording import duration, one_line

_MODES = {"call": "call", "batch": "batch", "program": "program"}
_MISSING = {
    "max-cells": "too big",
    "timeout": "too slow",
    "slow": "too slow",
    "memory": "memory",
    "remembers": "no rank",
}
_NO_SUCH_FORM = "-"


def summary(result: Result, *, growth: bool = False) -> Table | None:
    if not result.timings:
        return None
    workloads = rankings.workloads(result)
    times: dict[tuple[str, Workload], Timing] = {(t.solver, workload(t)): t for t in result.timings}
    for each in workloads:
        if baseline := rankings.stand_in(
            result, [t for t in result.timings if workload(t) == each]
        ):
            times[baseline.solver, each] = baseline
    missing = {(r.solver, workload(r)): _MISSING.get(r.cause, "left out") for r in result.left_out}
    names = sorted(
        dict.fromkeys(name for name, _ in [*times, *missing]), key=lambda n: _lag(n, times)
    )

    def cell(name: str, each: Workload) -> str:
        if timing := times.get((name, each)):
            return duration(timing.seconds_per_board) + (WINNER if timing.rank == 1 else "")
        return missing.get((name, each), _NO_SUCH_FORM)

    columns = [
        Column(f"{_MODES.get(mode, mode)}\n{one_line(family)}\n{cells:,}", numeric=True)
        for mode, family, cells in workloads
    ]
    rows = [[one_line(name), *(cell(name, each) for each in workloads)] for name in names]
    notes = [
        f"Columns give the mode, the family and the cells. {WINNER} marks the fastest, and any "
        "that it did not clearly beat."
    ]
    if any(_NO_SUCH_FORM in row[1:] for row in rows):
        notes.append(
            f"{_NO_SUCH_FORM} means that the solver has no such mode, or was not reached in time."
            if result.interrupted
            else f"{_NO_SUCH_FORM} means that the solver has no such mode."
        )
    if missing:
        notes.append("Each workload's own table says why a solver is left out of it.")
    for family in dict.fromkeys(
        family for mode, family, _ in workloads if mode == "call" and growth
    ):
        exponents = [
            growth_exponent(
                [
                    t
                    for t in result.timings
                    if (t.solver, t.mode, t.family) == (name, "call", family)
                ]
            )
            for name in names
        ]
        if any(exponent is not None for exponent in exponents):
            columns.append(Column(f"growth\n{one_line(family)}", numeric=True))
            for row, exponent in zip(rows, exponents, strict=True):
                row.append("" if exponent is None else f"{exponent:.2f}")
    if len(columns) > len(workloads):
        notes.append(
            "Growth is the exponent k for which time best fits cells^k. It needs three sizes."
        )
    return Table("Time per board", [Column("solver"), *columns], rows, [" ".join(notes)])


def _lag(name: str, times: dict[tuple[str, Workload], Timing]) -> tuple[int, float]:
    """How far a solver is behind the winners, in the first mode that it has."""
    own = [timing for (solver, _), timing in times.items() if solver == name]
    if not own:
        return len(rankings.MODES), 0
    first = min(list(rankings.MODES).index(timing.mode) for timing in own)
    lags = [
        math.log(
            t.seconds_per_board
            / min(o.seconds_per_board for (_, w), o in times.items() if w == workload(t))
        )
        for t in own
        if list(rankings.MODES).index(t.mode) == first
    ]
    return first, statistics.fmean(lags)
