"""A result's tables as plain strings, for each format to lay out in its own way."""

import re
import textwrap
from dataclasses import dataclass, field

from bench.results.schema import LeftOut, Mode, Result, SolverResult, Timing
from bench.wording import counted, duration, figure, first_line, megabytes, one_line

MODES: dict[Mode, str] = {
    "call": "Single calls",
    "batch": "Batches",
    "program": "Programs",
    "sanitized": "Sanitized programs",
}


@dataclass(frozen=True)
class Column:
    name: str
    numeric: bool = False
    whole: bool = False  # text that is never folded
    spare: int = 0  # in a narrow space the highest goes first, and 0 never does

    @property
    def folds(self) -> bool:
        return not (self.numeric or self.whole)


VERDICT = Column("verdict", whole=True)


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)  # one for each row of a ranking


def heat_title(row: Timing | LeftOut) -> str:
    return f"{MODES[row.mode]}, {row.cells:,} cells, {one_line(row.family)}"


def rankings(result: Result) -> list[Table]:
    rows: list[Timing | LeftOut] = [*result.timings, *result.left_out]
    rows.sort(key=lambda row: (list(MODES).index(row.mode), row.cells))
    return [_ranking(result, title) for title in dict.fromkeys(map(heat_title, rows))]


def _ranking(result: Result, title: str) -> Table:
    timings = [timing for timing in result.timings if heat_title(timing) == title]
    left_out = [row for row in result.left_out if heat_title(row) == title]
    startups = {solver.name: solver.startup_seconds for solver in result.solvers}
    programs = any(timing.mode == "program" for timing in timings)
    columns = [
        Column("#", numeric=True),
        Column("solver"),
        Column("per board", numeric=True),
        *([Column("start-up", numeric=True, spare=1)] if programs else []),
        Column("speed-up", numeric=True, spare=1),
        Column("95% interval", numeric=True, spare=2),
        VERDICT,
        *([] if programs else [Column("memory", numeric=True, spare=3)]),
    ]
    rows = [
        [
            str(timing.rank or "-"),
            one_line(timing.solver),
            duration(timing.seconds_per_board),
            *([duration(startups.get(timing.solver))] if programs else []),
            *_against_baseline(timing, result.baseline),
            *([] if programs else [megabytes(timing.peak_bytes)]),
        ]
        for timing in timings
    ]
    notes = [one_line(f"{row.solver} is left out: {row.reason}") for row in left_out]
    if any(t.speedup for t in timings) and result.baseline not in [t.solver for t in timings]:
        notes.append(one_line(f"Against {result.baseline}, called in process on the same boards."))
    if timings and result.baseline and not any(timing.speedup for timing in timings):
        notes.append(one_line(f"No speed-ups: the baseline, {result.baseline}, has no time here."))
    if programs:
        peaks = ", ".join(f"{one_line(t.solver)} {megabytes(t.peak_bytes)}" for t in timings)
        notes.append(f"Times include start-up, which is an empty program's. Peak memory: {peaks}.")
    return Table(title, columns, rows, notes, timings)


def _against_baseline(timing: Timing, baseline: str | None) -> list[str]:
    if timing.solver == baseline:
        return ["1.00x", "", "baseline"]
    if not (timing.speedup and timing.speedup_low and timing.speedup_high):
        return ["-", "", ""]
    interval = f"{figure(timing.speedup_low)}-{figure(timing.speedup_high)}"
    if timing.speedup_high > 1e4 * timing.speedup_low:
        interval = "unbounded"
    return [f"{figure(timing.speedup)}x", interval, timing.versus_baseline or ""]


def startup(result: Result) -> Table | None:
    calls = {(t.solver, t.cells): t for t in result.timings if t.mode == "call"}
    batches = {(t.solver, t.cells): t for t in result.timings if t.mode == "batch"}
    if not calls:
        return None
    sizes = sorted({cells for _, cells in calls})
    repaid = [(f"{cells:,} cells", calls, cells) for cells in dict.fromkeys([sizes[0], sizes[-1]])]
    if batches:
        repaid.append(("batches", batches, min(cells for _, cells in batches)))

    def boards(timing: Timing | None) -> str:
        return "-" if timing is None or timing.repaid_after is None else f"{timing.repaid_after:,}"

    timed = {name for name, _ in calls}
    return Table(
        "Start-up, and the boards it takes to repay it",
        [
            Column("solver"),
            Column("start-up", numeric=True),
            Column("loaded", numeric=True, spare=2),
            *(Column(name, numeric=True, spare=at and 3) for at, (name, _, _) in enumerate(repaid)),
        ],
        [
            [
                one_line(solver.name),
                duration(solver.startup_seconds),
                megabytes(solver.startup_bytes),
            ]
            + [boards(timings.get((solver.name, cells))) for _, timings, cells in repaid]
            for solver in result.solvers
            if solver.name in timed
        ],
    )


def summary(result: Result) -> Table:
    return Table(
        "Verdicts",
        [
            Column("solver"),
            Column("taken as", spare=2),
            VERDICT,
            Column("tried", numeric=True, spare=3),
            Column("why", spare=1),
        ],
        [
            [one_line(s.name), _kind(s), s.verdict, f"{s.boards:,}", one_line(why(s))]
            for s in result.solvers
        ],
        [tally(result)],
    )


def tally(result: Result) -> str:
    verdicts = [solver.verdict for solver in result.solvers]
    counts = ", ".join(
        f"{verdicts.count(verdict)} {verdict}"
        for verdict in sorted(set(verdicts), key=lambda v: (v != "ok", v))
    )
    return f"{counted(len(verdicts), 'solver')}: {counts or 'none finished'}."


def _kind(solver: SolverResult) -> str:
    kind = solver.taken_as.partition(" (")[0].removeprefix("a ").removesuffix(" solver")
    return (
        "function" if kind.startswith("the function") else one_line(kind.removesuffix(" program"))
    )


def why(solver: SolverResult) -> str:
    if not solver.failures:
        error = re.search(r"[Ee]rror: (.*)", solver.detail)
        return textwrap.shorten(error[1] if error else solver.detail, 40, placeholder="...")
    failure = solver.failures[0]
    if failure.recurs != "always":
        return "not deterministic" if failure.recurs == "sometimes" else "keeps state"
    if failure.mistake:
        return failure.mistake.removeprefix("wrong.")
    if isinstance(failure.got, int):
        return f"got {failure.got}, not {failure.expected}"
    if failure.verdict == "wrong":
        return "no output" if failure.got == "nothing" else "bad output"
    named = re.findall(r"\b(?:\w+(?:Error|Exception)|SIG[A-Z]+)\b|exited \(\d+\)", failure.detail)
    line = re.match(r".*?:(\d+): ", failure.detail)
    if failure.verdict == "undefined-behaviour" and line:
        return f"line {line[1]}"
    return named[-1] if named else first_line(failure.detail)[:40]


def method(result: Result) -> str:
    """How to read the rankings."""
    if result.least_effect is None or not any(timing.speedup for timing in result.timings):
        return ""
    threads = counted(result.threads, "thread")
    return one_line(
        f"Speed-ups are against {result.baseline}, on {threads}, from paired samples, so they need "
        "not equal the ratio of two times. Faster or slower means that the whole interval is "
        f"beyond {result.least_effect:.0%}, and same that it is within that. A new rank begins "
        "only where every row above is faster than every row below."
    )


def setting(result: Result) -> str:
    machine = ", ".join(f"{v} cores" if k == "cores" else v for k, v in result.machine.items())
    versions = ", ".join(f"{name} {version}" for name, version in result.versions.items())
    return one_line("; ".join(filter(None, [machine, versions, f"seed {result.seed}"])))
