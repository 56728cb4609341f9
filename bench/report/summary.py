"""The one table of a run, with every time and every speed-up."""

import math
import statistics
from collections.abc import Iterable, Iterator

from bench.formatting import duration, figure, interval, shorten
from bench.report import rankings
from bench.report.blocks import UNSURE, VERDICT, WINNER, Column, Table
from bench.report.rankings import WorkloadKey, workload
from bench.results.schema import Mode, Result, SolverResult, Timing

_MISSING = {
    "max-cells": "too big",
    "timeout": "too slow",
    "slow": "too slow",
    "memory": "memory",
    "remembers": "no rank",
}
_NO_SUCH_MODE = "-"

Times = dict[WorkloadKey, dict[str, Timing]]  # each workload's, by solver
_MEANINGS = {
    "call": "one board at a time",
    "batch": "many boards in one call",
    "program": "a new process for each board",
    "uniform": "jumps anywhere",
    "local": "short jumps, so long routes",
    "sparse": "at most 30 jumps",
    "mix": "all families in turn",
    "cases": "your own boards",
}


def summary_table(result: Result) -> Table | None:
    if not result.timings:
        return None
    times = by_workload(result)
    names = {name for column in times.values() for name in column} - {result.baseline}
    if len(names) == 1 and not history_versions(result):
        return _of_one_solver(result, names.pop(), times)
    return _of_several(result, times)


def by_workload(result: Result) -> Times:
    times = {}
    for each in rankings.workloads(result):
        timings = [timing for timing in result.timings if workload(timing) == each]
        baseline = rankings.stand_in(result, timings)
        times[each] = {timing.solver: timing for timing in [*timings, *filter(None, [baseline])]}
    return times


def history_versions(result: Result) -> list[SolverResult]:
    """The versions of a file, oldest first, if the run was of a range of commits."""
    return [solver for solver in result.solvers if solver.subject is not None]


def clear_winner(column: dict[str, Timing]) -> Timing | None:
    lowest, *others = sorted(column.values(), key=lambda each: each.seconds_per_board)
    return lowest if all(rankings.are_apart(lowest, other) for other in others) else None


def _of_one_solver(result: Result, name: str, times: Times) -> Table:
    missing, rows = _missing(result), []
    for each, column in times.items():
        mode, family, cells = each
        own, baseline = column.get(name), column.get(str(result.baseline))
        both = [
            duration(timing.seconds_per_board) if timing else missing.get((solver, each), "-")
            for solver, timing in [(name, own), (str(result.baseline), baseline)]
        ]
        speedup = ""
        if own and own.speedup and own.speedup_low and own.speedup_high:
            speedup = f"{figure(own.speedup)}x ({interval(own.speedup_low, own.speedup_high)})"
        verdict = (own and own.versus_baseline) or ""
        rows.append([f"{cells:,}", family, mode, *both, speedup, verdict])
    headings = [name, str(result.baseline)]
    if len("".join(headings)) > 20:
        headings = ["solver", "baseline"]
    columns = [
        Column("cells", numeric=True),
        Column("boards", whole=True),
        Column("mode", whole=True),
        *(Column(heading, numeric=True) for heading in headings),
        Column("speed-up (95%)", whole=True),
        VERDICT,
    ]
    has_one_mode = len({mode for mode, _, _ in times}) == 1
    if has_one_mode:
        columns, rows = [*columns[:2], *columns[3:]], [[*row[:2], *row[3:]] for row in rows]
    explained = _glossary(times, modes=not has_one_mode or "call" not in next(iter(times)))
    return Table("Time per board", columns, rows, [explained], needs_title=False)


def _of_several(result: Result, times: Times) -> Table:
    missing = _missing(result)
    versions = {solver.name: solver for solver in history_versions(result)}
    found = [name for column in times.values() for name in column] + [name for name, _ in missing]
    names = sorted(dict.fromkeys(found), key=lambda name: _lag(name, times))
    names = [*versions, *(name for name in names if name not in versions)]

    def cell(name: str, each: WorkloadKey) -> str:
        if (timing := times[each].get(name)) is None:
            failed = name in versions and versions[name].verdict != "ok"
            return (
                versions[name].verdict[:9] if failed else missing.get((name, each), _NO_SUCH_MODE)
            )
        time = duration(timing.seconds_per_board) + _mark(timing, times[each])
        return time if name == result.baseline else f"{time}\n{_speedup(timing)}".rstrip()

    def heading(name: str) -> str:
        if name not in versions:
            return name
        room = max(14, 76 - 11 * len(times))
        return f"{name}\n{shorten(str(versions[name].subject), room - 3)}"

    headings = [f"{mode}\n{family}\n{cells:,}" for mode, family, cells in times]
    rows = [[heading(name), *(cell(name, each) for each in times)] for name in names]
    notes = " ".join(_notes(result, [cell for row in rows for cell in row[1:]]))
    first = Column("mode\nboards\ncells", whole=bool(versions))
    columns = [first, *(Column(heading, numeric=True) for heading in headings)]
    return Table(
        "Time per board",
        columns,
        rows,
        [f"{notes} {_glossary(times)}"],
        wide=True,
        needs_title=False,
    )


def _missing(result: Result) -> dict[tuple[str, WorkloadKey], str]:
    return {(r.solver, workload(r)): _MISSING.get(r.cause, "left out") for r in result.left_out}


def _speedup(timing: Timing) -> str:
    """Write a speed-up in ten characters, as value and error, or as a range if that is wide."""
    if not (timing.speedup and timing.speedup_low and timing.speedup_high):
        return ""
    percent = math.ceil(100 * (timing.speedup_high / timing.speedup - 1))
    if percent >= 100:
        ends = [figure(end, 1) for end in (timing.speedup_low, timing.speedup_high)]
        return f"{'-'.join(ends)}x" if percent < 10_000 else "unbounded"
    digits = 3 if timing.speedup >= 99.5 or (timing.speedup >= 1 and percent < 10) else 2
    return f"{figure(timing.speedup, digits)}x+-{percent}%"


def _mark(timing: Timing, column: dict[str, Timing]) -> str:
    """The mark after a time. Only the lowest time of a column has one."""
    if timing is not min(column.values(), key=lambda each: each.seconds_per_board):
        return ""
    return WINNER if clear_winner(column) else UNSURE


def _notes(result: Result, cells: list[str]) -> Iterator[str]:
    times = [cell.partition("\n")[0] for cell in cells]
    if times != cells:
        baseline = str(result.baseline)
        yield f"Under each time is its speed-up over {baseline}, with a 95% interval."
    if any(time.endswith(WINNER) for time in times):
        yield f"{WINNER} marks the fastest."
    if any(time.endswith(UNSURE) for time in times):
        yield f"{UNSURE} marks a lowest time that did not clearly beat the rest."
    if _NO_SUCH_MODE in cells:
        too_late = ", or not reached in time" if result.interrupted else ""
        yield f"{_NO_SUCH_MODE} means no such mode{too_late}."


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


def _glossary(workloads: Iterable[tuple[Mode, str, int]], *, modes: bool = True) -> str:
    each = list(workloads)
    words = [*(mode for mode, _, _ in each if modes), *(family for _, family, _ in each)]
    meanings = [f"{word}: {_MEANINGS[word]}." for word in dict.fromkeys(words) if word in _MEANINGS]
    if not _MEANINGS.keys() >= set(words):
        meanings.append("`ladderbench list` describes every family of boards.")
    return " ".join(meanings)
