"""`--fail-over`: is the new side slower, broken or incomplete, or is there nothing to judge?"""

import dataclasses
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from bench.results.schema import Result, SolverResult, Timing
from bench.stats import compare
from bench.stats.ratio import LEAST_EFFECT, Ratio

Row = tuple[Timing, Ratio | None]  # the new side's, and its speed-up over the old side


@dataclass(frozen=True)
class Gate:
    limit: float
    least_effect: float
    rows: list[Row]
    failed: list[SolverResult]
    lost: list[Timing]  # what the new side lacks
    cannot_judge: Literal["interrupted", "nothing-in-common"] | None
    baseline: str | None = None  # the old side, where both are in one run

    @property
    def slower(self) -> list[Row]:
        """Rows slower by more than the limit, at 95% confidence for all the rows together."""
        confidence, least = 1 - 0.05 / max(1, len(self.rows)), max(self.limit, self.least_effect)
        return [row for row in self.rows if row[1] and row[1].judge(least, confidence) == "slower"]

    @property
    def undecided(self) -> list[Row]:
        """Rows for which such a slowdown is neither shown nor ruled out."""
        doubtful = (r for r in self.rows if not r[1] or 1 / r[1].interval()[0] > 1 + self.limit)
        slower = self.slower
        return [row for row in doubtful if row not in slower]

    @property
    def status(self) -> int:
        if self.cannot_judge == "interrupted" or (self.cannot_judge and not self.failed):
            return 2
        return 1 if self.failed or self.lost or self.slower else 0


def between_runs(changes: compare.Changes, limit: float) -> Gate:
    old, new = changes.old, changes.new
    before, after = ({solver.name for solver in result.solvers} for result in (old, new))
    baselines = {old.baseline, new.baseline} if old.baseline == new.baseline else set()
    only_the_baseline = before == after == baselines
    in_common = (before & after) - baselines or only_the_baseline
    gate = Gate(
        limit,
        compare.LEAST_EFFECT,
        rows=[(change.new, change.speedup) for change in changes.changes],
        failed=[solver for solver in new.solvers if solver.failed],
        lost=changes.only_old,
        cannot_judge=None,
    )
    return _unless(gate, old.interrupted or new.interrupted, bool(in_common and old.timings))


def against_baseline(result: Result, limit: float) -> Gate:
    others = [s.name for s in result.solvers if s.name != result.baseline and not s.failed]
    have = {(t.solver, t.mode, t.family, t.cells) for t in result.timings}
    rows: list[Row] = [
        (t, Ratio.from_interval(t.speedup, t.speedup_high, len(t.samples.rounds)))
        for t in result.timings
        if t.solver != result.baseline and t.speedup and t.speedup_high and t.samples
    ]
    lost = [
        replace(t, solver=name)
        for t in result.timings
        for name in others
        if t.solver == result.baseline and (name, t.mode, t.family, t.cells) not in have
    ]
    failed = [solver for solver in result.solvers if solver.failed]
    gate = Gate(limit, LEAST_EFFECT, rows, failed, lost, None, result.baseline)
    return _unless(gate, result.interrupted, bool(rows or lost))


def _unless(gate: Gate, interrupted: bool, in_common: bool) -> Gate:
    if in_common and not interrupted:
        return gate
    return dataclasses.replace(
        gate, cannot_judge="interrupted" if interrupted else "nothing-in-common"
    )
