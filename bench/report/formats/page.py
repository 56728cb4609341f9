"""Print blocks as one HTML page, with no script and nothing to fetch, or as a notebook's output."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bench.formatting import printable
from bench.report.blocks import Block, Table
from bench.report.document import build_report
from bench.report.formats import board_drawing
from bench.report.formats.colours import solver_colours
from bench.report.verdicts import tally
from bench.results.schema import Result


@dataclass(frozen=True)
class Mark:
    """A speed-up on its table's log scale, in percent of the width."""

    baseline: float
    low: float
    value: float
    high: float
    goes_lower: bool  # than the scale shows
    goes_higher: bool


def render(result: Result) -> str:
    picture = ""
    if result.timings:
        from bench.report.formats import chart

        picture = chart.inline(result)
    return (
        _environment()
        .get_template("page.html")
        .render(
            result=result,
            tally=tally(result),
            report=build_report(result),
            chart=Markup(picture),
            colours=solver_colours(result),
        )
    )


def fragment(result: Result, *, full: bool = False) -> str:
    return fragment_of_blocks(build_report(result, full=full), solver_colours(result))


def fragment_of_blocks(blocks: Iterable[Block], colours: dict[str, str] | None = None) -> str:
    template = _environment().get_template("fragment.html")
    return template.render(report=list(blocks), chart="", colours=colours)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bench.report.formats"),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        kind=lambda block: type(block).__name__,
        draw=board_drawing.svg_drawing,
        route=board_drawing.route_text,
        side=board_drawing.SIDE,
        marks_of=_marks,
    )
    return environment


def _marks(table: Table) -> list[Mark | None]:
    values = [1.0, *(timing.speedup for timing in table.timings if timing.speedup)]
    left, right = min(values) / 1.4, max(values) * 1.4

    def place(value: float) -> float:
        return round(100 * min(1, max(0, math.log(value / left) / math.log(right / left))), 2)

    return [
        Mark(place(1), place(low), place(t.speedup), place(high), low < left, high > right)
        if t.speedup and (low := t.speedup_low) and (high := t.speedup_high)
        else None
        for t in table.timings
    ]
