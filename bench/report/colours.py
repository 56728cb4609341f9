"""Each solver's colour, the same in the chart and in the page's tables."""

from bench.results.schema import Result

PALETTE = [
    *("#2563eb", "#ea580c", "#059669", "#db2777", "#7c3aed", "#0891b2"),
    *("#a16207", "#0f172a", "#b91c1c", "#65a30d", "#d946ef", "#8b95a5"),
]


def colour(at: int) -> str:
    return PALETTE[at % len(PALETTE)]


def of_solvers(result: Result) -> dict[str, str]:
    names = dict.fromkeys([*(timing.solver for timing in result.timings), result.baseline or ""])
    return {name: colour(at) for at, name in enumerate(names)}
