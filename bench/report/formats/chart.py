"""The chart of a run: time per board, with one panel for each mode and family.

It plots the tables' own figures. Several sizes give labelled lines, and one size gives a dot for
each solver. A bar is the speed-up's 95% interval, turned into a time.
"""

import io
import math
import re
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from bench.formatting import duration, one_line, shorten
from bench.report import rankings, standings
from bench.report.formats import colours
from bench.results.schema import Result, SolverResult, Timing

_MARKERS = "osD^vP<>Xph*"
_DASHES = ["-", "--", ":"]
_WIDEST_BAR = 4  # a factor; beyond it a bar ends in an arrow
_INK, _GRID = "#334155", "#e2e8f0"
_KOREAN_FONTS = [
    *("Noto Sans CJK KR", "Noto Sans CJK JP", "NanumGothic", "Malgun Gothic", "AppleGothic")
]

Look = dict[str, Any]  # a solver's colour and marker


def render_svg(result: Result) -> bytes:
    return _drawn(result, "svg")


def render_png(result: Result) -> bytes:
    return _drawn(result, "png")


def inline(result: Result) -> str:
    """SVG to put inside a page."""
    svg = _drawn(result, "svg", titled=False).decode()
    svg = re.sub(r"<defs>\s*<style.*?</style>\s*</defs>", "", svg[svg.index("<svg") :], flags=re.S)
    return re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg)


def _drawn(result: Result, form: str, *, titled: bool = True) -> bytes:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _KOREAN_FONTS if name in installed), "sans-serif"]
    settings = {
        "svg.fonttype": "none",
        "svg.hashsalt": "ladderbench",
        "text.parse_math": False,
        "text.usetex": False,
        "font.size": 9,
        "font.family": fonts,
    }
    unwanted = ["Creator", "Date", "Format", "Type"] if form == "svg" else ["Software"]
    out = io.BytesIO()
    # Matplotlib warns of a glyph that no font has, and of a layout that is too tight.
    with mpl.rc_context(settings), warnings.catch_warnings(action="ignore"):  # type: ignore[arg-type]
        figure, metadata = _figure(result, titled), dict.fromkeys(unwanted)
        figure.savefig(out, format=form, dpi=160, metadata=metadata, facecolor="white")
    return out.getvalue()


def _panels(result: Result) -> list[list[Timing]]:
    """Group the timings into a panel for each mode and family, or in a history each workload."""
    panels: dict[tuple[object, ...], list[Timing]] = {}
    for each, column in standings.by_workload(result).items():
        if column:
            panels.setdefault(each if standings.history_versions(result) else each[:2], []).extend(
                column.values()
            )
    return list(panels.values())


def _figure(result: Result, titled: bool) -> Figure:
    panels, versions = _panels(result), standings.history_versions(result)
    looks = {
        name: {"color": colour, "marker": _MARKERS[at % len(_MARKERS)], "markersize": 4.5}
        for at, (name, colour) in enumerate(colours.solver_colours(result).items())
    }
    across = 1 if versions else min(2, len(panels))
    rows = [panels[at : at + across] for at in range(0, len(panels), across)]
    heights = [max(_height(panel, len(versions)) for panel in row) for row in rows]
    figure = Figure(figsize=(max(8, 5.4 * across), sum(heights) + 0.8), layout="constrained")
    grid = figure.add_gridspec(len(rows), across, height_ratios=heights)
    for at, timings in enumerate(panels):
        row, column = divmod(at, across)
        axes = figure.add_subplot(grid[row, column] if len(rows[row]) > 1 else grid[row, :])
        first = timings[0]
        title = f"{rankings.MODES[first.mode]}, {one_line(first.family)} boards"
        if _has_several_sizes(timings):
            _lines(axes, timings, looks)
        else:
            _dots(axes, timings, looks, versions)
            title += f" of {first.cells:,} cells"
        axes.set_title(shorten(title, 70), loc="left", color=_INK, fontweight="bold")
        axes.tick_params(length=0, colors=_INK)
        axes.spines[:].set_visible(False)
        axes.set_axisbelow(True)
    if titled:
        figure.suptitle(
            "Snakes and Ladders: time per board (lower is better)", x=0.01, ha="left", fontsize=13
        )
    caption = [
        f"Bars are 95% intervals against {one_line(str(result.baseline))}. "
        "An arrow marks one that goes further."
    ]
    if titled:  # a page has these itself
        caption += [shorten(one_line(f"Warning: {each}"), 130) for each in result.warnings]
        caption.append(shorten(rankings.setting(result), 130))
    figure.supxlabel("\n".join(caption), x=0.01, ha="left", fontsize=7.5, color=_INK)
    return figure


def _has_several_sizes(timings: Sequence[Timing]) -> bool:
    return len({timing.cells for timing in timings}) > 1


def _height(timings: Sequence[Timing], versions: int) -> float:
    solvers = max(len({timing.solver for timing in timings}), versions + 1)
    return max(3.6, 1.2 + 0.24 * solvers) if _has_several_sizes(timings) else 0.9 + 0.27 * solvers


def _lines(axes: Axes, timings: Sequence[Timing], looks: dict[str, Look]) -> None:
    ends = []  # of each line: its seconds, its cells, and its solver
    for at, (name, look) in enumerate(looks.items()):
        if own := [timing for timing in timings if timing.solver == name]:
            cells, seconds = [t.cells for t in own], [t.seconds_per_board for t in own]
            dashes = _DASHES[at // len(colours.PALETTE) % len(_DASHES)]
            axes.loglog(cells, seconds, linestyle=dashes, linewidth=1.4, **look)
            ends.append((seconds[-1], cells[-1], name))
            for timing in own:
                _bar(axes, timing, timing.cells, look, upright=True)
    sizes = sorted({timing.cells for timing in timings})
    sizes = sizes[:: len(sizes) // 7 + 1]
    axes.set_xticks(sizes, [f"{cells:,}" for cells in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("cells", color=_INK)
    axes.grid(color=_GRID)
    low, high = axes.get_ylim()
    _time_axis(axes.yaxis, high / low)
    _label_lines(axes, ends, looks)


def _label_lines(axes: Axes, ends: list[tuple[float, int, str]], looks: dict[str, Look]) -> None:
    """Label the lines' ends, pushing each label up just clear of the one below."""
    low, high = axes.get_ylim()
    gap, places = min(0.06, 1 / len(ends)), [-1.0]
    for seconds_at_end, _, _ in sorted(ends):
        places.append(max(math.log(seconds_at_end / low) / math.log(high / low), places[-1] + gap))
    for rank, (seconds_at_end, last, name) in enumerate(sorted(ends), 1):
        place = min(places[rank], 1 - gap * (len(ends) - rank))
        axes.annotate(
            _label(name),
            (last, seconds_at_end),
            (1.04, place),
            textcoords="axes fraction",
            va="center",
            color=looks[name]["color"],
            arrowprops={
                "arrowstyle": "-",
                "color": looks[name]["color"],
                "alpha": 0.35,
                "linewidth": 0.6,
                "relpos": (0, 0.5),
                "shrinkB": 4,
            },
        )


def _dots(
    axes: Axes, timings: Sequence[Timing], looks: dict[str, Look], versions: list[SolverResult]
) -> None:
    """Draw a dot for each solver. The fastest is at the top, or in a history the oldest."""
    by_name = {t.solver: t for t in sorted(timings, key=lambda timing: timing.seconds_per_board)}
    labels = {
        v.name: f"{_label(v.name)}  {shorten(one_line(str(v.subject)), 34)}" for v in versions
    }
    labels |= {name: _label(name) for name in by_name if name not in labels}
    verdicts = {version.name: version.verdict for version in versions}
    steps = [
        (by_name[name].seconds_per_board, row)
        for row, name in enumerate(verdicts)
        if name in by_name
    ]
    axes.semilogx([x for x, _ in steps], [y for _, y in steps], color=_GRID, linewidth=2)
    for row, name in enumerate(labels):
        timing = by_name.get(name)
        if timing:
            axes.semilogx([timing.seconds_per_board], [row], **looks[name])
            _bar(axes, timing, row, looks[name], upright=False)
        axes.annotate(
            standings.time_text(timing) if timing else verdicts[name].replace("ok", "-"),
            (1.02, row),
            xycoords=("axes fraction", "data"),
            va="center",
            color=_INK,
        )
    axes.set_yticks(range(len(labels)), list(labels.values()))
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(color=_GRID)
    low, high = axes.get_xlim()
    axes.set_xlim(low / 1.1, high * 1.1)
    _time_axis(axes.xaxis, high / low)


def _bar(axes: Axes, timing: Timing, place: float, look: Look, *, upright: bool) -> None:
    if not (timing.speedup and timing.speedup_low and timing.speedup_high):
        return
    for bound, arrow in (
        (timing.speedup_high, "v" if upright else "<"),
        (timing.speedup_low, "^" if upright else ">"),
    ):
        factor = timing.speedup / bound
        shown = min(_WIDEST_BAR, max(1 / _WIDEST_BAR, factor))
        span = [timing.seconds_per_board, timing.seconds_per_board * shown]
        points = ([place, place], span) if upright else (span, [place, place])
        marker = arrow if shown != factor else ""
        axes.plot(
            *points,
            color=look["color"],
            linewidth=1,
            marker=marker,
            markevery=[1],
            fillstyle="none",
        )


def _time_axis(axis: Axis, span: float) -> None:
    if span > 3:
        axis.set_major_locator(LogLocator(subs=[1] if span > 50 else [1, 2, 5]))
    else:
        axis.set_major_locator(MaxNLocator(5))
    axis.set_major_formatter(
        FuncFormatter(lambda value, _: re.sub(r"\.0+ ", " ", duration(max(value, 1e-30))))
    )
    axis.set_minor_locator(NullLocator())


def _label(name: str) -> str:
    """Shorten a name in the middle, since long names tend to differ at their ends."""
    name = one_line(name)
    return name if len(name) <= 30 else f"{name[:13]}...{name[-14:]}"
