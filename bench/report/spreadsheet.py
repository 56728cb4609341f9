"""A result as CSV: a line for each timing, and one for each solver that has none."""

import csv
import io

from bench.results.schema import Result
from bench.wording import one_line

_OF_A_SOLVER = ["verdict", "boards", "startup_seconds", "startup_bytes"]
_OF_A_FAILURE = ["expected", "got", "mistake"]
_OF_A_ROW = [
    *("mode", "family", "cells", "rank", "seconds_per_board"),
    *("speedup", "speedup_low", "speedup_high", "versus_baseline", "peak_bytes", "repaid_after"),
]


def render(result: Result) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["solver", *_OF_A_ROW, "left_out", *_OF_A_SOLVER, *_OF_A_FAILURE])
    solvers = {solver.name: solver for solver in result.solvers}
    rows: list[tuple[str, object]] = [(timing.solver, timing) for timing in result.timings]
    rows += [(row.solver, row) for row in result.left_out]
    listed = {name for name, _ in rows}
    for name, row in [*rows, *((name, None) for name in solvers if name not in listed)]:
        solver = solvers.get(name)
        failure = solver.failures[0] if solver and solver.failures else None
        parts = [(row, [*_OF_A_ROW, "reason"]), (solver, _OF_A_SOLVER), (failure, _OF_A_FAILURE)]
        values = [getattr(owner, field, None) for owner, fields in parts for field in fields]
        writer.writerow(map(_cell, [name, *values]))
    return out.getvalue()


def _cell(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
