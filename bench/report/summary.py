"""The one table of a run: solvers by workloads, with each column's winner marked."""

import math
import statistics
from collections.abc import Iterator

from bench.report import rankings
from bench.report.blocks import UNSURE, WINNER, Column, Table
from bench.report.rankings import Workload, workload
from bench.results.schema import Result, Timing
from bench.stats.ranks import growth_exponent
from bench.wording import duration, one_line

_MISSING = {
    "max-cells": "too big",
    "timeout": "too slow",
    "slow": "too slow",
    "memory": "memory",
    "remembers": "no rank",
}
_NO_SUCH_MODE = "-"

Times = dict[Workload, dict[str, Timing]]  # each column's, by solver


def summary(result: Result, *, growth: bool = False) -> Table | None:
    if not result.timings:
        return None
    times = {each: _column(result, each) for each in rankings.workloads(result)}
    missing = {(r.solver, workload(r)): _MISSING.get(r.cause, "left out") for r in result.left_out}
    found = [name for column in times.values() for name in column] + [name for name, _ in missing]
    names = sorted(dict.fromkeys(found), key=lambda name: _lag(name, times))

    def cell(name: str, each: Workload) -> str:
        if timing := times[each].get(name):
            return duration(timing.seconds_per_board) + _mark(timing, times[each])
        return missing.get((name, each), _NO_SUCH_MODE)

    headings = [f"{mode}\n{one_line(family)}\n{cells:,}" for mode, family, cells in times]
    rows = [[one_line(name), *(cell(name, each) for each in times)] for name in names]
    notes = list(_notes(result, [cell for row in rows for cell in row[1:]]))
    if growth and (exponents := _growth(result, names)):
        headings += [f"growth\n{one_line(family)}" for family in exponents]
        rows = [[*row, *more] for row, *more in zip(rows, *exponents.values(), strict=True)]
        notes.append("Growth is the exponent k for which time best fits cells^k.")
    columns = [Column("solver"), *(Column(heading, numeric=True) for heading in headings)]
    return Table("Time per board", columns, rows, [" ".join(notes)])


def _column(result: Result, each: Workload) -> dict[str, Timing]:
    timings = [timing for timing in result.timings if workload(timing) == each]
    baseline = rankings.stand_in(result, timings)
    return {timing.solver: timing for timing in [*timings, *filter(None, [baseline])]}


def _mark(timing: Timing, column: dict[str, Timing]) -> str:
    """A column has one mark, on its lowest time."""
    if timing is not min(column.values(), key=lambda each: each.seconds_per_board):
        return ""
    others = (each for each in column.values() if each is not timing)
    return WINNER if all(_clearly_beats(timing, other) for other in others) else UNSURE


def _clearly_beats(lowest: Timing, other: Timing) -> bool:
    """A baseline that stands in has no rank, so then the verdict against it decides."""
    if lowest.rank and other.rank:
        return lowest.rank < other.rank
    return lowest.versus_baseline == "faster" or other.versus_baseline == "slower"


def _notes(result: Result, cells: list[str]) -> Iterator[str]:
    yield "Columns give the mode, the family and the cells."
    if any(cell.endswith(WINNER) for cell in cells):
        yield f"{WINNER} marks the fastest."
    if any(cell.endswith(UNSURE) for cell in cells):
        yield f"{UNSURE} marks a lowest time that did not clearly beat all the others."
    if _NO_SUCH_MODE in cells:
        too_late = ", or was not reached in time" if result.interrupted else ""
        yield f"{_NO_SUCH_MODE} means that the solver has no such mode{too_late}."
    if result.left_out:
        yield "Each workload's own table says why a solver is left out of it."


def _growth(result: Result, names: list[str]) -> dict[str, list[str]]:
    """Each solver's exponent in single calls, for the families that have three sizes."""
    calls = [timing for timing in result.timings if timing.mode == "call"]
    columns = {}
    for family in dict.fromkeys(timing.family for timing in calls):
        exponents = [
            growth_exponent([t for t in calls if (t.solver, t.family) == (name, family)])
            for name in names
        ]
        columns[family] = ["" if each is None else f"{each:.2f}" for each in exponents]
    return {family: column for family, column in columns.items() if any(column)}


def _lag(name: str, times: Times) -> tuple[int, float]:
    """How far a solver is behind the lowest times, in the first mode that it has."""
    for place, mode in enumerate(rankings.MODES):
        columns = [column for each, column in times.items() if each[0] == mode and name in column]
        lags = [
            column[name].seconds_per_board / min(t.seconds_per_board for t in column.values())
            for column in columns
        ]
        if lags:
            return place, statistics.fmean(map(math.log, lags))
    return len(rankings.MODES), 0
