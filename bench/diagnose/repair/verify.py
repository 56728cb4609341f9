"""Verify a repair: search for a board that breaks it, and then check it in full."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from time import monotonic

from bench.boards.chunks import Case
from bench.boards.plan import Plan
from bench.boards.traits import TRAITS
from bench.check.evidence import Evidence, gather_evidence
from bench.check.sweep import Effort
from bench.diagnose.fuzzer import TOTAL, Costs, Fuzzer
from bench.results.schema import Mode
from bench.runners.interface import CannotRun, Fault, LoadedSolver, usual_mode
from bench.runners.retry import ConcurrencyLimit
from bench.submissions.loading import load_solver
from bench.submissions.program import FRESH_BOARDS
from bench.system.workspace import Workspace
from generators import Board, reference

# An edit can be wrong on one board in thousands. That hardly happens to the plainest kinds, which
# only move a bound or swap an operator.
NEW_BOARDS, NEW_BOARDS_IF_UNUSUAL = 1000, 2500
ATTACKS, ATTACKS_ON_A_NUMBER = 500, 2500
_MOST_CELLS_ATTACKED = 400
_MOST_SECONDS = 8  # only a cap on each of those, for an edit that makes the solver slow


class Refuted(Exception):
    def __init__(self, board: Board | None = None) -> None:
        self.board = board  # that the edited solver fails on, if there is one


def attack(
    answer: Callable[[Board], int | Fault], seeds: Sequence[Board], plan: Plan, boards: int
) -> None:
    """Climb from boards that the solver failed on to ever more extreme ones. Raises Refuted."""

    def measure(board: Board) -> Costs:
        route = reference.route(board)
        if answer(board) != (len(route) or -1):
            raise Refuted(board)
        traits = {kind: trait.measure(board, route) for kind, trait in TRAITS.items()}
        return {TOTAL: traits["snakes-taken"], **traits}  # type: ignore[dict-item]

    fuzzer = Fuzzer(measure, plan.allows, random.Random(plan.seed), plan.keeps_jumps_apart)
    began = monotonic()
    small = (board for board in seeds if board.cells <= _MOST_CELLS_ATTACKED)
    fuzzer.run(small, lambda: max(fuzzer.tried / boards, (monotonic() - began) / _MOST_SECONDS))


def recheck(
    source: str,
    before: Evidence,
    mode: Mode,
    failed: Sequence[Board],
    count: int,
    workspace: Workspace,
    lanes: int,
) -> int:
    """Try `count` new boards and the whole check. Return how many passed, or raise Refuted."""
    cases = tuple(Case(board, "", "failures") for board in failed)
    new, whole = _plans(before.plan, cases, count)
    try:
        loaded = load_solver(before.loaded.edited(source), workspace, before.loaded.limits)
        passed = [_boards_passed(loaded, each, {mode}, 0, before, lanes) for each in new]
        every, fresh = set(loaded.runners), FRESH_BOARDS
        return sum(passed) + sum(
            _boards_passed(loaded, p, every, fresh, before, lanes) for p in whole
        )
    except CannotRun:
        raise Refuted from None


def _plans(plan: Plan, cases: tuple[Case, ...], count: int) -> tuple[list[Plan], list[Plan]]:
    """The plans of new boards, and those of the whole check.

    If the user narrowed the check, a repair must pass the default one too.
    """
    usual = Plan(seed=plan.seed, rules=plan.rules, site=plan.site, larger=plan.larger)
    new_seed = plan.seed ^ 2**62
    new = [replace(usual, seed=new_seed, boards=count, patience=_MOST_SECONDS)]
    whole = [replace(plan, cases=plan.cases + cases, patience=None)]
    if (plan.family, plan.sizes) != (usual.family, usual.sizes):
        new.append(replace(plan, seed=new_seed, boards=None, cases=(), saved_failures=False))
    if len(new) > 1 or plan.boards is not None:
        whole.append(usual)
    return new, whole


def _boards_passed(
    loaded: LoadedSolver,
    plan: Plan,
    modes: set[Mode],
    fresh_boards: int,
    before: Evidence,
    lanes: int,
) -> int:
    quick = loaded.quick_runner(fresh_boards)
    others = {m: r for m, r in loaded.runners.items() if m in modes and m != usual_mode(loaded)}
    try:
        evidence = gather_evidence(
            loaded,
            {usual_mode(loaded): quick, **others},
            plan,
            Effort(ConcurrencyLimit(lanes), lanes),
        )
    finally:
        quick.stop()
        loaded.stop()
    for finding in evidence.findings[:1]:
        raise Refuted(finding.board)
    if before.larger and evidence.only_100_cells:
        raise Refuted  # the edit has only made it fail on every other size
    return evidence.sweeps[0].boards - evidence.sweeps[0].origins["failures"]
