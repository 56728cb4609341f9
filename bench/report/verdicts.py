"""The table of verdicts, with a few words on why."""

from bench.boards.traits import TRAITS
from bench.formatting import list_first, pluralise, shorten
from bench.report.blocks import VERDICT, Column, Table
from bench.results.schema import Failure, Result, SolverResult

_UNSTEADY = {"sometimes": "not deterministic", "after-other-boards": "keeps state"}


def verdict_table(result: Result) -> Table:
    columns = [
        Column("solver", narrowest=26),
        Column("form", drop_order=2),
        VERDICT,
        Column("boards", numeric=True, drop_order=3),
        Column("why", narrowest=22, drop_order=1),
    ]
    rows = [[s.name, s.form, s.verdict, f"{s.boards:,}", why(s)] for s in result.solvers]
    return Table("Verdicts", columns, rows, list(filter(None, [tally(result), _coverage(result)])))


def tally(result: Result) -> str:
    found = [solver.verdict for solver in result.solvers]
    in_order = sorted(set(found), key=lambda verdict: (verdict != "ok", verdict))
    counts = ", ".join(f"{found.count(verdict)} {verdict}" for verdict in in_order)
    unjudged = found.count("unavailable")
    rest = f" {unjudged:,} of them could not be judged." if unjudged else ""
    return f"{pluralise(len(found), 'solver')}: {counts or 'none finished'}.{rest}"


def _coverage(result: Result) -> str:
    """Which sizes the `ok`s cover."""
    by_size: dict[int | None, list[str]] = {}
    for solver in result.solvers:
        if solver.verdict == "ok" and solver.site is None:
            largest = max([*solver.sizes, *solver.larger_boards], default=None)
            by_size.setdefault(largest, []).append(solver.name)
    if all(solver.verdict != "ok" for solver in result.solvers):
        return ""
    meaning = "ok means right on every board tried, which is evidence and not proof."
    if any(solver.site and solver.verdict == "ok" for solver in result.solvers):
        meaning += " Programs had boards of their own site's sizes."
    if not by_size or None in by_size:
        return meaning
    usual, *others = sorted(by_size, key=lambda size: -len(by_size[size]))
    exceptions = "".join(f"; for {list_first(by_size[size], 4)}, up to {size:,}" for size in others)
    checked = f"were checked at up to {usual:,} cells"
    return f"{meaning} Solvers called in process {checked}{exceptions}."


def why(solver: SolverResult) -> str:
    if solver.failures:
        return "; also ".join(dict.fromkeys(map(_why, solver.failures)))
    if solver.verdict == "ok":
        return "see its note" if solver.notes else ""
    return shorten(" ".join((solver.cause or solver.detail).split()), 40)


def descriptions(result: Result) -> dict[str, str]:
    """A line on each solver that was timed. The versions of a history have their subjects."""
    timed = {timing.solver for timing in result.timings}
    return {
        solver.name: solver.description or f"{solver.taken_as[:1].upper()}{solver.taken_as[1:]}."
        for solver in result.solvers
        if solver.name in timed and solver.subject is None and solver.taken_as
    }


def source_version(solver: SolverResult) -> str:
    """Short forms of the source's hash and its commit."""
    parts = [f"source {solver.source_hash[:8]}"] if solver.source_hash else []
    if solver.revision:
        commit, dirty, _ = solver.revision.partition("-dirty")
        parts.append(f"git {commit[:7]}{dirty}")
    return ", ".join(parts)


def _why(failure: Failure) -> str:
    cause = _cause(failure)
    if failure.repair:
        return f"{cause}, fix line {failure.repair.line}"
    if failure.patch:
        return f"{cause}, patch from line {failure.line}"
    if failure.line and not failure.blow_up:
        return f"{cause}, line {failure.line}" if cause else f"line {failure.line}"
    return cause


def _cause(failure: Failure) -> str:
    pattern, match = failure.pattern, failure.match
    if failure.recurs != "always":
        return _UNSTEADY[failure.recurs]
    if failure.blow_up:
        return f"line {failure.line} blows up"
    if failure.debug_lines:
        return "debugging output"
    if failure.mistake:
        nearly = "nearly " if match and match.alike < match.compared else ""
        return nearly + failure.mistake.removeprefix("wrong.")
    if pattern and pattern.kind == "constant":
        return f"{'nearly ' if pattern.boards_without else ''}always prints {pattern.value}"
    if pattern and pattern.kind == "offset":
        return f"{abs(pattern.value)} too {'many' if pattern.value > 0 else 'few'}"
    if pattern:
        trait = TRAITS.get(pattern.kind)
        return f"wrong {trait.phrase(trait.after_wrong, pattern.value) if trait else 'at times'}"
    if isinstance(failure.got, int):
        return f"got {failure.got}, not {failure.expected}"
    return shorten(failure.cause, 40) or ("bad access" if failure.repair else "")
