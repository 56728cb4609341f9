"""The sweep and the investigation, with a fake runner."""

import pytest

from bench.check import patterns
from bench.check.investigate import Investigation
from bench.check.shrink import shrink
from bench.check.slots import Slots
from bench.check.sweep import Sweep
from bench.runners.interface import CannotRun, Fault
from bench.runners.solver import Solver
from bench.workload.plan import Plan
from generators import Board, contest, families, reference, text
from impls.wrong import avoids_snakes
from tests.bench.fakes import FakeRunner

TIMEOUT, CRASH = Fault("timeout"), Fault("crash", cause="IndexError", line=3)


def swept(runner, lanes=1, patience=None, **options):
    sweep = Sweep("program", Slots(lanes), thorough=True, clock=runner.clock, **options)
    sweep.run([runner] * lanes, Plan().generated("program"), patience)
    return sweep


def failure_of(behave):
    sweep = swept(runner := FakeRunner(behave))
    solver = Solver("fake", "command", "", "", "")
    return Investigation(solver, runner, answered=sweep.answered, seconds=60).failure(
        sweep.findings[0]
    )


def three_faults(board, right):
    if len(board.starts) == 30:
        return CRASH
    return TIMEOUT if right == 21 else avoids_snakes.solve(board)


@pytest.mark.parametrize("lanes", [1, 3])
def test_a_crash_or_a_timeout_does_not_end_the_sweep(lanes):
    sweep = swept(FakeRunner(three_faults), lanes)
    assert sweep.boards == 300
    assert [(f.fault.verdict, f.chunk.start + f.fault.at) for f in sweep.findings] == [
        ("crash", 0),
        ("wrong", 2),
        ("timeout", 7),
    ]


def test_a_stall_that_does_not_come_back_is_excused():
    stalls = [TIMEOUT]
    sweep = swept(FakeRunner(lambda _, right: stalls.pop() if stalls and right == 17 else right))
    assert (sweep.findings, sweep.excused, sweep.boards) == ([], 1, 300)


def test_a_slow_solver_gets_fewer_boards():
    sweep = swept(FakeRunner(cost=lambda _: 1), patience=20)
    assert sweep.out_of_time
    assert 20 <= sweep.boards < 60


def test_most_boards_are_screened_but_thirty_are_not():
    runner = FakeRunner(warm=lambda _, right: right)
    assert swept(runner, screening=True).screened == 300 - len(runner.boards)
    assert 30 <= len(runner.boards) < 40


@pytest.mark.parametrize("lie", [0, CRASH, TIMEOUT])
def test_a_screen_that_lies_accuses_no_one(lie):
    runner = FakeRunner(warm=lambda _, right: lie if right == 21 else right)
    sweep = swept(runner, screening=True)
    assert (sweep.findings, sweep.right, sweep.excused, runner.warm) == ([], 300, 0, None)


def test_the_machine_is_asked_before_a_crash_is_reported():
    sweep = swept(runner := FakeRunner(lambda *_: CRASH))
    runner.trouble = "even an empty program fails"
    with pytest.raises(CannotRun, match="even an empty"):
        Investigation(Solver("fake", "command", "", "", ""), runner).failure(sweep.findings[0])


def ladders_taken(board):
    return sum(roll.rests > roll.lands for roll in reference.route(board))


@pytest.mark.parametrize(
    ("behave", "kind", "value"),
    [
        (lambda board, right: 4, "constant", 4),
        (lambda board, right: right + 1, "offset", 1),
        (lambda board, right: right + 5 * (ladders_taken(board) >= 2), "ladders-taken", 2),
        (lambda board, right: 0 if len(board.snakes) > 9 else right, "snakes", 10),
    ],
)
def test_what_the_failures_have_in_common(behave, kind, value):
    pattern = failure_of(behave).pattern
    assert (pattern.kind, pattern.value, pattern.wrong_without) == (kind, value, 0)


def test_a_trait_that_nearly_every_board_has_is_no_pattern():
    boards = list(families.generate("uniform", count=600))
    answered = [(board, 0, int(len(board.snakes) > 1)) for board in boards]
    assert 5 <= sum(len(board.snakes) == 1 for board in boards) < 60
    assert patterns.of_the_boards(answered) is None


def test_failures_with_nothing_in_common_get_no_pattern_and_no_mistake():
    failure = failure_of(lambda board, right: right + (hash(board) % 5 == 0))
    assert (failure.pattern, failure.mistake) == (None, None)


def test_shrinking_keeps_the_same_fault():
    other = Fault("crash", cause="KeyError", line=9)
    failure = failure_of(lambda board, right: CRASH if len(board.starts) > 5 else other)
    assert (failure.cause, len(text.parse(failure.board).starts)) == ("IndexError", 6)


def test_shrinking_moves_jumps_where_none_can_be_removed():
    """One long ladder would do, but the first failing board climbs by several short ones."""

    def climbs(board, right):
        gained = sum(roll.rests - roll.lands for roll in reference.route(board))
        return right + (gained >= 60 and len(board.starts) != 30 and 2 not in board.starts)

    start = Board.from_jumps({3: 19, 20: 36, 37: 53, 54: 70, 99: 98})
    board, minimal = shrink([start], lambda board: climbs(board, 0) == 1, 60)
    assert (len(board.starts), minimal, contest.broken_rule(board)) == (2, True, None)
