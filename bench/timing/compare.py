"""Two saved runs, row by row."""

from collections.abc import Iterator
from dataclasses import dataclass

from bench.results.schema import Judgement, Result, Timing, Verdict
from bench.timing import drift
from bench.timing.statistics import Ratio

# The yardstick cancels most drift between runs but not all, so this is wider than within a run.
LEAST_EFFECT = 0.03


@dataclass(frozen=True)
class Change:
    old: Timing
    new: Timing
    speedup: Ratio | None  # None if a file has no raw samples

    @property
    def judgement(self) -> Judgement:
        return self.speedup.judge(LEAST_EFFECT) if self.speedup else "inconclusive"


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    only_old: list[Timing]
    only_new: list[Timing]
    broken: dict[str, Verdict]  # right in the old run, and failed in the new
    outgrown: list[Timing]  # timed in the old run, and over a limit in the new
    differences: list[str]

    def trips(self, over: float) -> bool:
        return bool(self.slowdowns(over) or self.broken or self.outgrown)

    def slowdowns(self, over: float) -> list[Change]:
        """Rows slower by more than `over`, at 95% confidence for all the rows together."""
        confidence = 1 - 0.05 / max(1, len(self.changes))
        least = max(over, LEAST_EFFECT)
        return [
            c for c in self.changes if c.speedup and c.speedup.judge(least, confidence) == "slower"
        ]


def compare(old: Result, new: Result) -> Comparison:
    before, after = (
        {(t.solver, t.mode, t.family, t.cells): t for t in r.timings} for r in (old, new)
    )
    was_right = {solver.name for solver in old.solvers if solver.verdict == "ok"}
    changes = [_change(before[key], after[key]) for key in after if key in before]
    over_a_limit = {
        (row.solver, row.mode, row.family, row.cells)
        for row in new.left_out
        if row.reason.startswith("too ")
    }
    return Comparison(
        changes=changes,
        only_old=[before[key] for key in before if key not in after],
        only_new=[after[key] for key in after if key not in before],
        broken={s.name: s.verdict for s in new.solvers if s.failed and s.name in was_right},
        outgrown=[before[key] for key in before if key in over_a_limit],
        differences=list(_differences(old, new, changes)),
    )


def _change(old: Timing, new: Timing) -> Change:
    if old.samples is None or new.samples is None:
        return Change(old, new, None)
    return Change(old, new, drift.change(old.samples, new.samples))


def _differences(old: Result, new: Result, changes: list[Change]) -> Iterator[str]:
    hashes = [
        (c.old.samples.boards_hash, c.new.samples.boards_hash)
        for c in changes
        if c.old.samples and c.new.samples
    ]
    if old.seed != new.seed or any(
        a != b for a, b in hashes or [(old.boards_hash, new.boards_hash)]
    ):
        seeds = f" (seed {old.seed}, then {new.seed})" * (old.seed != new.seed)
        yield f"The boards differ{seeds}, which widens the intervals."
    if old.threads != new.threads:
        yield f"The threads differ: {old.threads}, then {new.threads}."
    for what, a, b in (
        ("machine", old.machine, new.machine),
        ("version", old.versions, new.versions),
    ):
        for key in a | b:
            if a.get(key) != b.get(key):
                was, now = a.get(key, "unknown"), b.get(key, "unknown")
                yield f"The {what}s differ: {key} {was}, then {now}."
    for which, result in ("old", old), ("new", new):
        if result.interrupted:
            yield f"The {which} run was interrupted."
        if result.warnings:
            yield f"The {which} run was on a noisy machine."
