"""Two saved runs, row by row."""

from dataclasses import dataclass

from bench.results.schema import Judgement, Result, Timing
from bench.stats import drift
from bench.stats.ratio import Ratio, sampled_boards

# The yardstick cancels most drift between runs but not all, so this is wider than within a run.
LEAST_EFFECT = 0.03


@dataclass(frozen=True)
class Change:
    old: Timing
    new: Timing
    speedup: Ratio | None  # None if a file has no raw samples

    @property
    def judgement(self) -> Judgement:
        if self.speedup is None:
            return "inconclusive"
        samples = self.new.samples
        boards = sampled_boards(samples) if samples and samples.processes else None
        return self.speedup.judge(LEAST_EFFECT, boards=boards)


@dataclass(frozen=True, repr=False)
class Changes:
    old: Result
    new: Result
    changes: list[Change]
    only_old: list[Timing]
    only_new: list[Timing]
    incomparable: list[Timing]  # the new run's rows that both have, but on other cases
    paths: tuple[str, ...] = ("", "")  # of the two runs, where they came from files


def compare(old: Result, new: Result) -> Changes:
    before, after = (
        {(t.solver, t.mode, t.family, t.cells): t for t in result.timings} for result in (old, new)
    )
    other_cases = [
        key for key in after if key in before and _differ_in_cases(before[key], after[key])
    ]
    return Changes(
        old,
        new,
        changes=[
            _change(before[key], after[key])
            for key in after
            if key in before and key not in other_cases
        ],
        only_old=[before[key] for key in before if key not in after],
        only_new=[after[key] for key in after if key not in before],
        incomparable=[after[key] for key in other_cases],
    )


def _differ_in_cases(old: Timing, new: Timing) -> bool:
    """Two seeds sample one family, but two sets of the user's own boards have nothing in common."""
    hashes = {timing.samples.boards_hash for timing in (old, new) if timing.samples}
    return new.family == "cases" and len(hashes) > 1


def _change(old: Timing, new: Timing) -> Change:
    if old.samples is None or new.samples is None:
        return Change(old, new, None)
    return Change(old, new, drift.change(old.samples, new.samples))
