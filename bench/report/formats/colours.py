"""Each solver's colour, the same in the chart and on the page."""

from bench.results.schema import Result

PALETTE = [
    *("#2563eb", "#ea580c", "#059669", "#db2777", "#7c3aed", "#0891b2"),
    *("#a16207", "#0f172a", "#b91c1c", "#65a30d", "#d946ef", "#eab308"),
]
_OF_THE_BASELINE = "#7a8494"
INK, GRID = "#334155", "#e2e8f0"


def solver_colours(result: Result) -> dict[str, str]:
    """Colour the solvers in the order of their naming, so that speed does not change a colour."""
    names = dict.fromkeys([*(s.name for s in result.solvers), *(t.solver for t in result.timings)])
    others = (name for name in names if name != result.baseline)
    found = {name: PALETTE[at % len(PALETTE)] for at, name in enumerate(others)}
    return found | {result.baseline or "": _OF_THE_BASELINE}
