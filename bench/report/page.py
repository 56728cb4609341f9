"""A result as one HTML page, with no script and nothing to fetch."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle

from jinja2 import Environment, PackageLoader, StrictUndefined

from bench.report import drawing, picture, plots, stories, tables
from bench.report.tables import Table
from bench.results.schema import Result, Timing
from bench.wording import duration, figure, one_line


@dataclass(frozen=True)
class Mark:
    """A speed-up on its table's log scale, in percent of the width."""

    baseline: float
    low: float
    value: float
    high: float


def render(result: Result) -> str:
    names = dict.fromkeys(row.solver for row in result.timings)
    colours = dict(zip(names, cycle(plots.COLOURS)))
    calls = [timing for timing in result.timings if timing.mode == "call"]

    def plot(value: Callable[[Timing], float | None], label: Callable[[float], str]) -> str:
        lines: dict[str, plots.Curve] = {}
        for timing in sorted(calls, key=lambda timing: timing.cells):
            if amount := value(timing):
                lines.setdefault(timing.solver, []).append((timing.cells, amount))
        drawable = any(len(points) > 1 for points in lines.values())
        return plots.curves(lines, colours, label) if drawable else ""

    environment = Environment(
        loader=PackageLoader("bench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["one_line"] = one_line
    environment.globals.update(draw=drawing.draw, route=picture.route, side=drawing.SIDE)
    rankings = tables.rankings(result)
    return environment.get_template("page.html").render(
        result=result,
        tally=tables.tally(result),
        summary=tables.summary(result),
        stories=[stories.tell(solver) for solver in stories.worth_telling(result.solvers)],
        leaders=[_leader(table) for table in rankings if table.timings],
        rankings=[(table, _marks(table)) for table in rankings],
        startup=tables.startup(result),
        method=tables.method(result),
        colours=colours,
        curves=dict.fromkeys(timing.solver for timing in calls),
        time_plot=plot(
            lambda t: t.seconds_per_board,
            lambda s: duration(s).replace(".00 ", " ").replace(".0 ", " "),
        ),
        memory_plot=plot(_megabytes, lambda amount: f"{amount:,g} MB"),
        overtakes=plots.overtakes(calls),
    )


def _megabytes(timing: Timing) -> float | None:
    """Below a tenth of a megabyte, resident memory measures pages and not the solver."""
    return None if timing.peak_bytes is None else max(0.1, timing.peak_bytes / 2**20)


def _leader(table: Table) -> dict[str, str]:
    first = table.timings[0]
    tied = sum(timing.rank == first.rank for timing in table.timings) - 1
    gain = f"{figure(first.speedup)}x the baseline" if first.speedup else ""
    return {
        "title": table.title,
        "time": duration(first.seconds_per_board),
        "name": one_line(first.solver) + f", tied with {tied} more" * bool(tied),
        "gain": gain if first.versus_baseline == "faster" else "",
    }


def _marks(table: Table) -> list[Mark | None]:
    values = [1.0, *(timing.speedup for timing in table.timings if timing.speedup)]
    left, right = math.log(min(values) / 1.25), math.log(max(values) * 1.25)

    def place(value: float) -> float:
        return round(100 * min(1, max(0, (math.log(value) - left) / (right - left))), 2)

    return [
        Mark(place(1), place(t.speedup_low), place(t.speedup), place(t.speedup_high))
        if t.speedup and t.speedup_low and t.speedup_high
        else None
        for t in table.timings
    ]
