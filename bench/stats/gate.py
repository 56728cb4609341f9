"""The gate of `--fail-over`, which decides if the new side is slower, broken or incomplete."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from bench.results.schema import LeftOut, Result, SolverResult, Timing
from bench.stats import compare
from bench.stats.ratio import LEAST_EFFECT, Ratio

UNDECIDED = 2  # the exit status of a gate that can tell neither way, unless the user chooses one

GateRow = tuple[Timing, Ratio | None]  # the new side's, and its speed-up over the old side
Decision = Literal["slower", "within", "undecided"]
GateVerdict = Literal["passes", "fails", "undecided", "cannot-judge"]


def decide(
    ratio: Ratio | None,
    limit: float,
    confidence: float = 0.95,
    rows: int = 1,
    least_effect: float = LEAST_EFFECT,
) -> Decision:
    """Judge one row. A slowdown must hold at that confidence for all the `rows` together."""
    if ratio is None:
        return "undecided"
    if ratio.judge(max(limit, least_effect), 1 - (1 - confidence) / max(1, rows)) == "slower":
        return "slower"
    return (
        "within"
        if 1 / ratio.interval(confidence)[0] <= 1 + max(limit, least_effect)
        else "undecided"
    )


@dataclass(frozen=True)
class Gate:
    limit: float
    least_effect: float
    rows: list[GateRow]
    failed: list[SolverResult]
    lost: Sequence[Timing | LeftOut]  # what the new side lacks
    undecided_status: int = UNDECIDED
    cannot_judge: Literal["interrupted", "nothing-in-common"] | None = None
    baseline: str | None = None  # the old side, where both are in one run
    is_doubtful: bool = False  # the old side read today's files, or had to do without some
    absent_baseline: str = ""
    deleted_solvers: tuple[str, ...] = ()  # of which the solver may be a later version
    identical: tuple[str, ...] = ()  # to the baseline, so they have no rows
    incomparable: bool = False  # some rows were timed on other cases

    def decisions(self) -> list[tuple[GateRow, Decision]]:
        rows, least = len(self.rows), self.least_effect
        return [(row, decide(row[1], self.limit, 0.95, rows, least)) for row in self.rows]

    def rows_that_are(self, wanted: Decision) -> list[GateRow]:
        return [row for row, decision in self.decisions() if decision == wanted]

    @property
    def verdict(self) -> GateVerdict:
        if self.cannot_judge == "interrupted" or (self.cannot_judge and not self.failed):
            return "cannot-judge"
        if self.failed or self.lost or self.rows_that_are("slower"):
            return "fails"
        if self.is_doubtful or self.incomparable:
            return "cannot-judge"
        return "undecided" if self.deleted_solvers or self.rows_that_are("undecided") else "passes"

    @property
    def status(self) -> int:
        statuses = {"passes": 0, "fails": 1, "cannot-judge": 2, "undecided": self.undecided_status}
        return statuses[self.verdict]


def between_runs(changes: compare.Changes, limit: float, undecided_status: int = UNDECIDED) -> Gate:
    old, new = changes.old, changes.new
    before, after = ({solver.name for solver in result.solvers} for result in (old, new))
    baselines = {old.baseline, new.baseline} if old.baseline == new.baseline else set()
    only_the_baseline = before == after == baselines
    in_common = (before & after) - baselines or only_the_baseline
    gate = Gate(
        limit,
        compare.LEAST_EFFECT_BETWEEN_RUNS,
        rows=[(change.new, change.speedup) for change in changes.changes],
        failed=[solver for solver in new.solvers if solver.failed],
        lost=changes.only_old,
        undecided_status=undecided_status,
        incomparable=bool(changes.incomparable),
    )
    return _mark_unjudgeable(
        gate, old.interrupted or new.interrupted, bool(in_common and old.timings)
    )


def against_baseline(result: Result, limit: float) -> Gate:
    failed = [solver for solver in result.solvers if solver.failed]
    gate = Gate(limit, LEAST_EFFECT, [], failed, [], result.undecided_status, None, result.baseline)
    if result.absent_baseline:  # so there is nothing that the solver could be slower than
        gate = dataclasses.replace(
            gate,
            absent_baseline=result.absent_baseline,
            deleted_solvers=tuple(result.deleted_solvers),
        )
        is_timed = any(timing.solver != result.baseline for timing in result.timings)
        return _mark_unjudgeable(gate, result.interrupted, is_timed)

    identical = tuple(solver.name for solver in result.solvers if solver.same_as_baseline)
    others = [
        s.name
        for s in result.solvers
        if s.name not in (result.baseline, *identical) and not s.failed
    ]
    have = {(t.solver, t.mode, t.family, t.cells) for t in result.timings}
    rows: list[GateRow] = [
        (
            t,
            Ratio.from_interval(t.speedup, t.speedup_high, len(set(t.samples.processes))),
        )
        for t in result.timings
        if t.solver in others and t.speedup and t.speedup_high and t.samples
    ]
    lost: list[Timing | LeftOut] = [
        replace(t, solver=name)
        for t in result.timings
        for name in others
        if t.solver == result.baseline and (name, t.mode, t.family, t.cells) not in have
    ]
    lost += [row for row in result.left_out if row.cause == "no-batch" and row.solver in others]
    is_doubtful = bool(rows) and any(s.read_from_today or s.withheld for s in result.solvers)
    gate = dataclasses.replace(
        gate, rows=rows, lost=lost, is_doubtful=is_doubtful, identical=identical
    )
    return _mark_unjudgeable(
        gate, result.interrupted, bool(rows or lost or (identical and not others))
    )


def _mark_unjudgeable(gate: Gate, interrupted: bool, in_common: bool) -> Gate:
    if in_common and not interrupted:
        return gate
    return dataclasses.replace(
        gate, cannot_judge="interrupted" if interrupted else "nothing-in-common"
    )
