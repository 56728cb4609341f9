"""Log-log curves by board size, as inline SVG. Names stay in the page's legend, out of the plot."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, pairwise

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from bench.results.schema import Timing
from bench.wording import one_line

COLOURS = [
    *("#2563eb", "#ea580c", "#059669", "#db2777", "#7c3aed"),
    *("#0891b2", "#a16207", "#475569", "#dc2626", "#65a30d"),
]

Curve = list[tuple[int, float]]


def curves(
    lines: Mapping[str, Curve], colours: Mapping[str, str], label: Callable[[float], str]
) -> str:
    figure = Figure(figsize=(4.8, 3.8), layout="constrained")
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "ladderbench"}):
        axes = figure.subplots()
        for name, points in lines.items():
            axes.loglog(*zip(*points, strict=True), marker="o", markersize=4, color=colours[name])
        sizes = sorted({cells for points in lines.values() for cells, _ in points})
        if len(sizes) > 6:
            sizes = sizes[:: len(sizes) // 6 + 1]
        axes.set_xticks(sizes, map(_short, sizes))
        axes.set_xlabel("cells")
        low, high = axes.get_ylim()
        axes.yaxis.set_major_locator(LogLocator(subs=[1] if high > 50 * low else [1, 2, 5]))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: label(value)))
        for axis in axes.xaxis, axes.yaxis:
            axis.set_minor_locator(NullLocator())
        axes.grid(color="#e2e8f0")
        axes.tick_params(length=0, colors="#475569")
        axes.spines[:].set_visible(False)
        svg = io.StringIO()
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(svg, format="svg", transparent=True, metadata=metadata)
    inline = svg.getvalue()[svg.getvalue().index("<svg") :]
    inline = re.sub(r"<defs>\s*<style.*?</style>\s*</defs>", "", inline, flags=re.S)
    return re.sub(r' xmlns(:\w+)?="[^"]*"', "", inline)


def overtakes(timings: Sequence[Timing]) -> list[str]:
    """Where the order of two solvers turns round. Shared ranks do not count."""
    ranks = {(timing.solver, timing.cells): timing.rank or 0 for timing in timings}
    names = list(dict.fromkeys(timing.solver for timing in timings))
    passed: dict[tuple[str, int, int], list[str]] = {}
    for one, other in combinations(names, 2):
        leaders = [
            (cells, one if ranks[one, cells] < ranks[other, cells] else other)
            for name, cells in sorted(ranks)
            if name == one and ranks.get((other, cells), ranks[one, cells]) != ranks[one, cells]
        ]
        for (small, first), (large, second) in pairwise(leaders):
            if first != second:
                passed.setdefault((second, small, large), []).append(first)
    return [
        one_line(f"{name} overtakes {', '.join(others)} between {small:,} and {large:,} cells.")
        for (name, small, large), others in passed.items()
    ]


def _short(cells: int) -> str:
    for size, suffix in (10**6, "M"), (10**3, "k"):
        if cells >= size:
            return f"{cells / size:.3g}{suffix}"
    return str(cells)
