"""What a run found, in a sentence, and what would settle any doubt that is left."""

import math
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from bench.formatting import duration, figure, join_with_and, list_first, pluralise
from bench.report import rankings, summary
from bench.report.rankings import WorkloadKey, workload
from bench.results.schema import Result, SolverResult, Timing
from bench.stats.ratio import Ratio, are_paired, speedup


def headline(result: Result) -> str:
    own = [s for s in result.solvers if s.name != result.baseline and s.verdict != "unavailable"]
    if versions := summary.history_versions(result):
        return _of_a_history(result, versions)
    if len(own) > 1:
        return f"{_who_is_right(result)} {_who_is_fastest(result)}".strip()
    solver = next(iter(own or result.solvers), None)
    if solver is None or solver.verdict != "ok":
        return ""  # its own story says so
    right = f"{solver.source or solver.name} is right on {pluralise(solver.boards, 'board')}"
    rows = [t for t in result.timings if t.solver == solver.name != result.baseline and t.speedup]
    return f"{right}, and {_speed(rows, str(result.baseline))}." if rows else f"{right}."


def untimed(result: Result) -> Iterator[str]:
    """Name the user's solvers that passed but are in no table."""
    placed = {row.solver for row in result.timings} | {row.solver for row in result.left_out}
    names = [
        s.name for s in result.solvers if s.verdict == "ok" and s.source and s.name not in placed
    ]
    if names and result.timings and not result.interrupted:
        yield f"Not timed, for want of the mode that was asked for: {list_first(names, 4)}."


def caveats(result: Result) -> Iterator[str]:
    """The sentences that a reader of the summary table also needs."""
    reasons: dict[tuple[str, str], list[WorkloadKey]] = {}
    for row in result.left_out:
        reasons.setdefault((row.solver, row.cause), []).append(workload(row))
    for (name, _), places in reasons.items():
        first = next(r for r in result.left_out if (r.solver, workload(r)) == (name, places[0]))
        yield f"{name} is left out {_where(places)}: {first.reason.rstrip('.')}."
    if result.timings and not any(timing.speedup for timing in result.timings):
        yield f"There are no speed-ups, because the baseline, {result.baseline}, has no times."
    yield from rankings.remedy(result.timings)
    for solver in result.solvers:
        if solver.compiler and solver.verdict == "ok" and solver.subject is None:
            yield f"{solver.name} was built by {solver.compiler}."
    overheads = [solver.overhead_seconds for solver in result.solvers if solver.overhead_seconds]
    if overheads and any(timing.mode == "call" for timing in result.timings):
        yield f"A call's time includes {duration(min(overheads))} that an empty function takes too."
    if programs := {timing.solver for timing in result.timings if timing.mode == "program"}:
        empty = (
            f"{s.name} {duration(s.startup_seconds)}"
            for s in result.solvers
            if s.name in programs and s.startup_seconds
        )
        if shown := list(empty):
            yield f"Times include start-up. An empty program takes: {list_first(shown, 4)}."


def _who_is_right(result: Result) -> str:
    judged = [solver for solver in result.solvers if solver.verdict != "unavailable"]
    failed = [solver.name for solver in judged if solver.failed]
    if not failed:
        return f"All {len(judged)} solvers are right on every board tried."
    right = len(judged) - len(failed)
    return f"{right} of {len(judged)} solvers passed the check, and {list_first(failed, 4)} failed."


def _who_is_fastest(result: Result) -> str:
    won: dict[str | None, list[Timing]] = {}
    for column in summary.by_workload(result).values():
        if len(column) > 1:
            winner = summary.clear_winner(column)
            won.setdefault(winner.solver if winner else None, []).append(
                winner or next(iter(column.values()))
            )
    undecided = won.pop(None, [])
    if len(won) == 1 and not undecided:
        ((name, rows),) = won.items()
        lead = f"{name} is the fastest{' everywhere' if len(rows) > 1 else ''}"
        has_speedups = name != result.baseline and all(row.speedup for row in rows)
        return f"{lead}, and {_speed(rows, str(result.baseline))}." if has_speedups else f"{lead}."
    leads = [
        f"{name}{'' if at else ' is the fastest'} {_where(map(workload, rows))}"
        for at, (name, rows) in enumerate(won.items())
    ]
    if undecided:
        leads.append(f"{'elsewhere none' if won else 'None'} is clearly the fastest")
    return f"{'; '.join(leads)}." if leads else ""


def _of_a_history(result: Result, versions: Sequence[SolverResult]) -> str:
    right = [version for version in versions if version.verdict == "ok"]
    told = f"{len(right)} of {pluralise(len(versions), 'version')} passed the check."
    if len(right) < 2:
        return told
    first, last = right[0].name, right[-1].name
    rows = []
    for column in summary.by_workload(result).values():
        old, new = column.get(first), column.get(last)
        if old and new and are_paired(old.samples, new.samples):
            assert old.samples and new.samples
            rows.append(_judged(new, speedup(new.samples, old.samples)))
    return f"{told} The last of them, {last}, is {_speed(rows, first)}." if rows else told


def _judged(timing: Timing, ratio: Ratio) -> Timing:
    return replace(timing, speedup=ratio.value, versus_baseline=ratio.judge(boards=timing.boards))


def _speed(rows: Sequence[Timing], baseline: str) -> str:
    """The end of a sentence that begins "It is"."""
    faster, slower, same = (
        [row for row in rows if row.versus_baseline == verdict]
        for verdict in ("faster", "slower", "same")
    )
    if len(faster) == len(rows):
        return f"{_range(faster)} as fast as {baseline}"
    if len(slower) == len(rows):
        return f"slower than {baseline}, at {_range(slower)} its speed"
    if len(same) == len(rows):
        return f"as fast as {baseline}, to within 2%"
    if not (faster or slower):
        return f"not clearly faster or slower than {baseline}"
    parts = []
    if faster:
        parts.append(f"{_range(faster)} as fast as {baseline} {_where(map(workload, faster))}")
    if slower:
        than = "" if faster else f" than {baseline}"
        parts.append(f"slower{than} ({_range(slower)}) {_where(map(workload, slower))}")
    rest = "; elsewhere it is not clearly different" if len(faster + slower) < len(rows) else ""
    return ", but ".join(parts) + rest


def _range(rows: Sequence[Timing]) -> str:
    values = sorted(row.speedup or 1 for row in rows)
    digits = 3 if any(abs(math.log(value)) < 0.3 for value in values) else 2
    ends = dict.fromkeys(f"{figure(value, digits)}x" for value in (values[0], values[-1]))
    return " to ".join(ends)


def _where(places: Iterable[WorkloadKey]) -> str:
    kinds: dict[tuple[str, str], list[str]] = {}
    for mode, family, cells in places:
        kinds.setdefault((mode, family), []).append(f"{cells:,}")
    phrases = [
        f"{'in batches of' if mode == 'batch' else 'on'} {family} boards of "
        f"{join_with_and(sizes)} cells"
        for (mode, family), sizes in kinds.items()
    ]
    more = [f"on {pluralise(len(phrases) - 2, 'more kind')}"] if len(phrases) > 3 else phrases[2:]
    return join_with_and([*phrases[:2], *more])
