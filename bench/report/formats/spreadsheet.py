"""A result as CSV: a line for each timing, and one for each solver or author that has none."""

import csv
import io

from bench.formatting import one_line
from bench.report import verdicts
from bench.results.schema import LeftOut, Result

_OF_A_SOLVER = ["verdict", "boards", "source"]
_OF_A_ROW = [
    *("mode", "family", "cells", "rank", "seconds_per_board"),
    *("speedup", "speedup_low", "speedup_high", "versus_baseline", "peak_bytes", "repaid_after"),
]
_OF_STARTUP = ["startup_seconds", "startup_bytes"]


def render(result: Result) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["solver", *_OF_A_SOLVER, "why", *_OF_A_ROW, *_OF_STARTUP])
    solvers = {solver.name: solver for solver in result.solvers}
    rows: list[tuple[str, object]] = [(timing.solver, timing) for timing in result.timings]
    rows += [(row.solver, row) for row in result.left_out]
    listed = {name for name, _ in rows}
    for name, row in [*rows, *((name, None) for name in solvers if name not in listed)]:
        solver = solvers.get(name)
        why = row.reason if isinstance(row, LeftOut) else solver and verdicts.why(solver)
        line = [name, *_values(solver, _OF_A_SOLVER), why]
        writer.writerow(
            map(_cell, [*line, *_values(row, _OF_A_ROW), *_values(solver, _OF_STARTUP)])
        )
    for each in result.skipped:
        line = [each.name, "unavailable", 0, each.name, f"it {each.reason}"]
        writer.writerow(map(_cell, [*line, *[None] * len(_OF_A_ROW + _OF_STARTUP)]))
    return out.getvalue()


def render_for_excel(result: Result) -> bytes:
    """Excel reads a CSV as UTF-8 only if it begins with a byte-order mark."""
    return render(result).encode("utf-8-sig")


def _values(record: object, fields: list[str]) -> list[object]:
    return [getattr(record, field, None) for field in fields]


def _cell(value: object) -> object:
    """Escape a cell. A leading apostrophe keeps a spreadsheet from running it as a formula."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
