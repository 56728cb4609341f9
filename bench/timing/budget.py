"""How long a run may time for."""

import math
from dataclasses import dataclass, replace

_START_AND_END = 1.5  # seconds that a command takes before its check and after its timing
_USUAL_SECONDS, _QUICK_SECONDS = 8.5, 3.5  # for the check and the timing
_FIRST_PASS_SECONDS, _USUAL_ROWS = 7.5, 48  # more rows get more time
_LONGEST_FIRST_PASS, _LONGEST_PASS_OF_A_RANGE = 30, 18
_OVERTIME_SECONDS, _MOST_OVERTIME = 3, 8  # for each workload after the first, and in all
_SECONDS_FOR_RARE_BOARDS = 15
_SLOW_BOARD_SECONDS = 0.05
_GROUPS, _GROUPS_IN_A_HURRY = 5, 3


@dataclass(frozen=True)
class TimeBudget:
    """Every table gets a first pass. One that is still in doubt goes on until `seconds` are up."""

    seconds: float
    first_pass_seconds: float  # at most, for its samples
    fewest_groups: int = _GROUPS  # of processes, which make up the first pass
    effort: float = 1  # a factor on the boards of the first pass, if it has time for them
    aim: float = math.inf  # the seconds by which the first pass should be over
    overtime: float = 0  # for a table whose winner, or whose gate, is still in doubt
    for_rare_boards: float = 0  # further seconds, if they give a narrow lead enough boards
    steady_share: float = 0.5  # of `seconds`, in which a clear table may go on for `compare`
    precision: float = 0.25  # the half-width of an interval that will do for a clear difference
    fail_over: float | None = None  # a slowdown that should be shown or ruled out
    slow_board_seconds: float = math.inf  # beyond which a solver that is far behind is dropped


def fixed_budget(whole: float, spent: float, fail_over: float | None) -> TimeBudget:
    """For `--budget`. A long check, as at a first compile, takes only a part of it."""
    seconds = max(whole - spent - _START_AND_END, 0.4 * whole)
    return TimeBudget(
        seconds,
        first_pass_seconds=0.4 * seconds,
        fewest_groups=_GROUPS if seconds > _USUAL_SECONDS else _GROUPS_IN_A_HURRY,
        effort=max(1, seconds / 15),
        precision=0.025,
        fail_over=fail_over,
    )


def usual_budget(
    workloads: int, rows: int, spent: float, fail_over: float | None, *, quick: bool
) -> TimeBudget:
    whole = _QUICK_SECONDS if quick else _USUAL_SECONDS
    first_pass = min(_LONGEST_FIRST_PASS, _FIRST_PASS_SECONDS * max(1, rows / _USUAL_ROWS))
    first_pass *= whole / _USUAL_SECONDS
    overtime = 0.0 if quick else min(_MOST_OVERTIME, _OVERTIME_SECONDS * (workloads - 1))
    if fail_over is not None:  # an undecided gate is of no use, so it is worth a longer wait
        overtime = 4 * (whole + overtime)
    return TimeBudget(
        max(whole - spent, 0.6 * whole),
        first_pass,
        fewest_groups=_GROUPS_IN_A_HURRY if quick else _GROUPS,
        effort=0.3 if quick else 1,
        aim=max(2 * first_pass - spent, 1.5 * first_pass),
        overtime=overtime,
        for_rare_boards=_SECONDS_FOR_RARE_BOARDS,
        fail_over=fail_over,
    )


def for_a_range(budget: TimeBudget, whole: float | None) -> TimeBudget:
    """A range of sizes drops its slow solvers. A long `--budget` keeps them for longer."""
    budget = replace(budget, slow_board_seconds=_SLOW_BOARD_SECONDS * max(1, (whole or 0) / 60))
    if whole:
        return budget
    first_pass = min(budget.first_pass_seconds, _LONGEST_PASS_OF_A_RANGE)
    return replace(budget, first_pass_seconds=first_pass, aim=min(budget.aim, 2 * first_pass))
