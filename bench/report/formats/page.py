"""A result as one HTML page, with no script and nothing to fetch, or as a notebook's output."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from bench.formatting import one_line
from bench.report import answer, failures, profiles, rankings, summary, verdicts, warnings
from bench.report.blocks import Block, Table, is_a_winner
from bench.report.formats import board_svg, board_text, colours
from bench.results.schema import Result
from generators import BoardError, text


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
    drawn = ""
    if result.timings:
        from bench.report.formats import chart

        drawn = chart.inline(result)
    return (
        _environment().get_template("page.html").render(**_contents(result), chart=drawn, full=True)
    )


def fragment(result: Result, *, full: bool = False) -> str:
    template = _environment().get_template("fragment.html")
    return template.render(**_contents(result, full), chart="", blocks=None, full=full)


def fragment_of_blocks(blocks: Iterable[Block]) -> str:
    return _environment().get_template("fragment.html").render(blocks=list(blocks))


def _contents(result: Result, full: bool = True) -> dict[str, object]:
    return {
        "result": result,
        "tally": verdicts.tally(result),
        "summary": summary.summary(result),
        "answer": answer.sentence(result) if result.kind == "run" else "",
        "study": list(profiles.blocks(result, full=full)),
        "remarks": list(map(one_line, answer.remarks(result))),
        "notices": [*warnings.gate(result), *warnings.warnings(result)],
        "verdicts": verdicts.verdicts(result),
        "coverage": one_line(verdicts.coverage(result)),
        "stories": failures.stories(result),
        "rankings": [(table, _marks(table)) for table in rankings.rankings(result)],
        "startup": rankings.startup(result),
        "method": rankings.method(result),
        "colours": colours.solver_colours(result),
    }


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("bench.report.formats"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["one_line"] = one_line
    environment.globals.update(
        draw=board_svg.draw,
        drawn=_drawn,
        route=board_text.route,
        side=board_svg.SIDE,
        is_a_winner=is_a_winner,
    )
    return environment


def _drawn(board: str) -> board_svg.Drawing | None:
    with suppress(BoardError):
        return board_svg.draw(text.parse(board), 10)
    return None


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
