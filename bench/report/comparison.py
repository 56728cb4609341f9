"""Two runs side by side, and the verdict of a gate."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.formatting import duration, join_with_and, list_first, percent, pluralise
from bench.report import rankings
from bench.report.blocks import VERDICT, Block, Column, Paragraph, ShellCommand, Table, command_line
from bench.report.verdicts import source_version
from bench.results import store
from bench.results.schema import Result, Timing
from bench.stats.compare import LEAST_EFFECT_BETWEEN_RUNS, Change, Changes
from bench.stats.gate import Gate, GateRow
from bench.stats.ratio import Ratio

_COLUMNS = [
    Column("solver"),
    Column("old", numeric=True, drop_order=2),
    Column("new", numeric=True, drop_order=2),
    Column("net change", numeric=True),
    Column("95% interval", numeric=True, drop_order=1),
    VERDICT,
]
_MOST_UNDECIDED = 6
_CANNOT_JUDGE = {
    "interrupted": "a run was interrupted.",
    "nothing-in-common": "the two sides have no timed solver in common other than the baseline.",
}


def comparison_blocks(found: Changes, gate: Gate | None) -> Iterator[Block]:
    for which, path, result in zip(
        ["old", "new"], found.paths, [found.old, found.new], strict=True
    ):
        yield Paragraph(f"{which}: {_described(path, result)}")
    for each in dict.fromkeys(rankings.workload(change.new) for change in found.changes):
        rows = [_row(change) for change in found.changes if rankings.workload(change.new) == each]
        yield Table(rankings.title(each), _COLUMNS, rows)
    if found.changes:
        yield Paragraph(_method(len(found.changes)), "quiet")
    elif not found.incomparable:
        yield Paragraph("The runs have no timed row in common, so nothing was compared.", "bad")
    if found.incomparable:
        places = "; ".join(dict.fromkeys(map(_place, found.incomparable)))
        told = f"The runs were given different --cases, so these cannot be compared: {places}."
        yield Paragraph(f"{told} Time both on the same cases, in the same order.", "bad")
    for which, timings in ("old", found.only_old), ("new", found.only_new):
        for solver in dict.fromkeys(timing.solver for timing in timings):
            places = "; ".join(_place(timing) for timing in timings if timing.solver == solver)
            yield Paragraph(f"Only in the {which} run: {solver} ({places})")
    yield from (Paragraph(text, "warning") for text in _differences(found))
    was_right = {solver.name for solver in found.old.solvers if solver.verdict == "ok"}
    for each_solver in found.new.solvers:
        if each_solver.failed and each_solver.name in was_right:
            broken = f"{each_solver.name} has stopped being right: {each_solver.verdict}."
            yield Paragraph(broken, "bad")
    if gate:
        yield from _race(found, [row[0] for row in gate.rows_that_are("undecided")], gate)
        yield from gate_verdict(gate)
    else:
        doubtful = [change.new for change in found.changes if change.judgement == "inconclusive"]
        yield from _race(found, doubtful, gate)


def gate_verdict(gate: Gate) -> Iterator[Paragraph]:
    """Explain a gate. The last line is the verdict, and only a pass has the word "passes"."""
    limit = percent(gate.limit)
    if gate.cannot_judge and gate.verdict == "cannot-judge":
        yield Paragraph(f"The gate has nothing to judge: {_CANNOT_JUDGE[gate.cannot_judge]}", "bad")
        return
    for row in gate.rows_that_are("slower"):
        slower = f"{row[0].solver} is more than {limit} slower: {_place(row[0])}: {_moved(row)}."
        yield Paragraph(slower, "bad")
    failed = [solver.name for solver in gate.failed]
    for name in dict.fromkeys(timing.solver for timing in gate.lost if timing.solver not in failed):
        places = "; ".join(_place(timing) for timing in gate.lost if timing.solver == name)
        lost = f"{name} has no time where {gate.baseline or 'the old run'} has one: {places}."
        if gate.baseline:
            lost += " A solver must have every mode and size that the baseline has."
        yield Paragraph(lost, "bad")
    for name in failed:
        broken = f"{name} has failed its check"
        if name == gate.baseline:
            broken += ", so there is no baseline to compare with"
        yield Paragraph(f"{broken}.", "bad")
    if gate.verdict == "fails":
        yield Paragraph("The gate fails.", "bad")
    elif gate.verdict == "cannot-judge":
        why = "the cases differ" if gate.incomparable else "the old side may not be the old one"
        yield Paragraph(f"The gate cannot judge, because {why}.", "bad")
    elif gate.deleted_solvers:
        gone = f"that revision has {list_first(gate.deleted_solvers, 3)}, which is gone today"
        way_out = "If that became this solver, give its old name in --baseline."
        yield Paragraph(f"There is no {gate.absent_baseline}, but {gone}. {way_out}")
        yield Paragraph("With no old version to compare with, the gate is undecided.", "warning")
    elif gate.verdict == "undecided":
        yield from _doubts(gate)
    elif gate.absent_baseline:
        new = f"The solver is new: there is no {gate.absent_baseline} to be slower than."
        yield Paragraph(new)
        yield Paragraph("It is right and was timed, so the gate passes.", "good")
    elif not gate.rows:
        same = join_with_and([*gate.identical, str(gate.baseline)])
        yield Paragraph(f"{same} have the same code and read the same files.")
        yield Paragraph("There is no change to time, so the gate passes.", "good")
    else:
        yield Paragraph(
            f"A slowdown of more than {limit} is ruled out, so the gate passes.", "good"
        )


def _doubts(gate: Gate) -> Iterator[Paragraph]:
    rows, limit = gate.rows_that_are("undecided"), percent(gate.limit)
    for row in rows[:_MOST_UNDECIDED]:
        yield Paragraph(f"{row[0].solver}, {_place(row[0])}: {_moved(row)}.", "warning")
    if len(rows) > _MOST_UNDECIDED:
        yield Paragraph(f"{pluralise(len(rows) - _MOST_UNDECIDED, 'more row')} too.", "warning")
    if gate.baseline:
        yield Paragraph("A longer --budget, fewer --cells or a quieter machine would help.")
    yield Paragraph(
        f"Too noisy to rule out a {limit} slowdown, so the gate is undecided.", "warning"
    )


def _race(found: Changes, doubtful: Sequence[Timing], gate: Gate | None) -> Iterator[Block]:
    """The one command that times both versions of a file side by side."""
    sources = {solver.name: solver for solver in found.old.solvers if solver.source}
    numbers = [store.number_of(Path(path)) for path in found.paths]
    for timing in doubtful:
        new = next((s for s in found.new.solvers if s.name == timing.solver), None)
        if not (new and (old := sources.get(new.name))) or "@" in new.source + old.source:
            continue
        versions = [
            f"run:{number}" if number else solver.revision
            for number, solver in zip(numbers, [old, new], strict=True)
        ]
        if all(version and not version.endswith("-dirty") for version in versions):
            rows = [each for each in doubtful if each.solver == timing.solver]
            words = ["ladderbench", "run", f"{new.source}@{versions[1]}"]
            words += ["--baseline", f"{old.source}@{versions[0]}"]
            words += rankings.flags_to_time(rows)
            words += ["--fail-over", percent(gate.limit)] if gate else []
            yield Paragraph("To decide, race the two versions in one run:")
            yield ShellCommand(command_line(*words))
            return


def _described(path: str, result: Result) -> str:
    own = [s for s in result.solvers if s.source and s.source_hash][:2]
    versions = (f"{solver.name} ({source_version(solver)})" for solver in own)
    return ", ".join(filter(None, [path, result.created, *versions]))


def _method(rows: int) -> str:
    method = (
        "Old and new are times per board, as measured. The net change is corrected for how much "
        "the machine itself sped up or slowed down between the runs, and its interval holds "
        "the change as measured too. A verdict of faster or "
        f"slower needs the whole interval to be beyond {percent(LEAST_EFFECT_BETWEEN_RUNS)}."
    )
    if rows >= 10:
        method += (
            " Among so many rows, one or two may get there by chance; --fail-over allows for that."
        )
    return f"{method} Timing both versions in one run is much sharper."


def _differences(found: Changes) -> Iterator[str]:
    old, new = found.old, found.new
    hashes = [
        (c.old.samples.boards_hash, c.new.samples.boards_hash)
        for c in found.changes
        if c.old.samples and c.new.samples
    ]
    if old.seed != new.seed:
        yield f"The boards differ (seed {old.seed}, then {new.seed}), which widens the intervals."
    elif found.changes and any(a != b for a, b in hashes or [(old.boards_hash, new.boards_hash)]):
        yield "The boards differ, which widens the intervals."
    if old.threads != new.threads:
        yield f"The threads differ: {old.threads}, then {new.threads}."
    for what, before, after in (
        ("machine", old.machine, new.machine),
        ("version", old.versions, new.versions),
    ):
        for key in before | after:
            if before.get(key) != after.get(key):
                was, now = before.get(key, "unknown"), after.get(key, "unknown")
                yield f"The {what}s differ: {key} {was}, then {now}."
    for which, result in ("old", old), ("new", new):
        if result.interrupted:
            yield f"The {which} run was interrupted."
        if result.warnings:
            yield f"The {which} run was on a noisy machine."


def _row(change: Change) -> list[str]:
    measured = [duration(change.old.seconds_per_board), duration(change.new.seconds_per_board)]
    moved = (
        [_percent(change.speedup.value), _interval(change.speedup)] if change.speedup else ["-", ""]
    )
    return [change.new.solver, *measured, *moved, change.judgement]


def _moved(row: GateRow) -> str:
    return f"{_percent(row[1].value)} ({_interval(row[1])})" if row[1] else "no samples were saved"


def _interval(speedup: Ratio) -> str:
    low, high = speedup.interval()
    return f"{_percent(high)} to {_percent(low)}" if high < 1e4 * low else "unbounded"


def _percent(speedup: float) -> str:
    more_time = 1 / speedup - 1
    return f"{more_time:+.1%}" if abs(more_time) < 0.1 else f"{more_time:+,.0%}"


def _place(timing: Timing) -> str:
    return f"{rankings.MODES[timing.mode].lower()}, {timing.cells:,} cells, {timing.family}"
