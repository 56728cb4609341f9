"""The scheduler, with fake runners and a fake clock."""

import numpy as np
import pytest

from bench.boards.chunks import Case
from bench.boards.workload import Workload, warm_up_boards
from bench.progress import Progress
from bench.runners.interface import Fault
from bench.timing import tables
from bench.timing.sampler import Sampler
from bench.timing.schedule import Schedule, TimeBudget
from bench.timing.tables import TimingFaults, TimingRow, TimingTable
from generators import families
from tests.bench.fakes import Clock, FakeRunner


class Run:
    """The first solver is the baseline. Each is given by its cost, or as a runner."""

    def __init__(self, sizes=(100,), seconds=10, seed=0, luck=(), budget=None, **solvers):
        self.clock = Clock()
        self.runners = {
            name: how if isinstance(how, FakeRunner) else FakeRunner(seconds=how)
            for name, how in solvers.items()
        }
        for runner in self.runners.values():
            runner.clock = self.clock
        next(iter(self.runners.values())).luck.update(luck)
        rows = [TimingRow(name, "call", is_baseline=not at) for at, name in enumerate(solvers)]
        self.tables = [
            TimingTable(Workload("call", "uniform", cells, seed), rows) for cells in sizes
        ]
        self.faults = TimingFaults(self.tables)
        yardstick = FakeRunner(clock=self.clock)
        sampler = Sampler(self.runners, yardstick, warm_up_boards(100, 0), self.faults, self.clock)
        Schedule(
            self.tables, sampler, budget or TimeBudget(seconds, 3), self.clock, set, Progress()
        ).run()

    def timings(self, table=0):
        return {t.solver: t for t in tables.summarise(self.tables[table], {"new": 1})}


def test_a_clear_difference_ends_early_and_a_doubtful_one_uses_its_time():
    clear = Run(old=lambda _: 2e-4, new=lambda _: 1e-4)
    assert clear.timings()["new"].versus_baseline == "faster"
    assert clear.timings()["new"].repaid_after == pytest.approx(10_000, rel=0.05)
    assert clear.clock.now < 9
    assert clear.runners["new"].starts >= 5
    doubtful = Run(old=lambda _: 5e-4, new=lambda board: 5e-4 * (hash(board) % 1000) / 500)
    assert 9 < doubtful.clock.now < 11


@pytest.mark.parametrize("seed", range(4))
def test_rare_slow_boards_give_no_false_win(seed):
    run = Run(
        seconds=4,
        seed=seed,
        old=lambda _: 4e-4,
        new=lambda b: 0.08 if hash(b) % 200 == 7 else 3.6e-4,
    )
    assert run.timings()["new"].versus_baseline != "faster"


@pytest.mark.parametrize("seed", range(3))
def test_twins_whose_processes_differ_are_not_told_apart(seed):
    luck = dict(enumerate(np.random.default_rng(seed).uniform(0.94, 1.06, 99)))
    new = Run(luck=luck, old=lambda _: 0.01, new=lambda _: 0.01).timings()["new"]
    assert new.speedup_low < 1 < new.speedup_high
    assert len(set(new.samples.processes)) >= 8


def test_a_gate_in_doubt_gets_more_time_but_no_more_than_its_share():
    def noisy(factor):
        return lambda board: 0.02 * factor * (0.5 + hash(board) % 1000 / 1000)

    def seconds(factor):
        budget = TimeBudget(3, 3, fail_over=0.05, for_the_gate=9)
        return Run(budget=budget, old=lambda _: 0.02, new=noisy(factor)).clock.now

    assert seconds(0.5) < 4 and seconds(2) < 4
    assert 11 < seconds(1.05) < 13.5


def test_a_steady_lead_gets_the_boards_that_it_needs_to_be_called_faster():
    def verdict(more):
        budget = TimeBudget(5, 3, for_more_boards=more)
        timings = Run(budget=budget, old=lambda _: 0.0185, new=lambda _: 0.01).timings()
        return timings["new"].versus_baseline, timings["new"].too_few_boards

    assert (verdict(0), verdict(4)) == (("inconclusive", True), ("faster", False))


def test_every_row_takes_the_same_boards_and_an_outlier_is_left_out():
    run = Run(a=lambda _: 2e-4, b=lambda _: 1e-4, c=lambda _: 1e-5, crawls=lambda _: 0.2)
    timings = run.timings()
    assert list(timings) == ["c", "b", "a"]
    shared = set.intersection(*(set(run.runners[name].boards) for name in timings))
    assert len(shared) >= timings["a"].boards >= 2000
    assert [(row.solver, row.cause) for row in run.tables[0].left_out] == [("crawls", "slow")]


def test_the_noisier_table_gets_more_of_the_time():
    def cost(board):
        return 2e-3 * (1 if board.cells == 100 else hash(board) % 100 / 50)

    steady, noisy = Run(sizes=(100, 200), old=lambda _: 2e-3, new=cost).tables
    assert len(noisy.rounds) > 3 * len(steady.rounds)


def test_a_limit_on_large_boards_is_no_failure_but_a_late_crash_is():
    def big(board, right):
        return Fault("timeout", cause="no answer") if board.cells > 100 else right

    def late(board, right):
        return Fault("crash") if hash(board) % 500 == 0 else right

    run = Run(
        sizes=(100, 200, 300), seconds=4, old=None, big=FakeRunner(big), late=FakeRunner(late)
    )
    assert [list(run.timings(at).keys() - {"old"}) for at in range(3)] == [["big"], [], []]
    assert [(name, f.fault.verdict) for name, f in run.faults.suspects] == [("late", "crash")]
    assert "at 200 cells already" in run.tables[2].left_out[0].reason


@pytest.mark.parametrize(("on_disk", "left_out"), [(True, ["remembers"]), (False, [])])
def test_a_solver_that_keeps_answers_from_process_to_process_gets_no_rank(on_disk, left_out):
    met = set()

    def cost(board):
        key = board, on_disk or runner.starts
        return 1e-4 if key in met else met.add(key) or 2e-3

    runner = FakeRunner(seconds=cost)
    run = Run(seconds=4, old=lambda _: 2e-3, mine=runner)
    assert [row.cause for row in run.tables[0].left_out] == left_out


def test_no_process_gets_the_users_cases_both_in_calls_and_in_batches():
    clock, met = Clock(), []
    cases = tuple(Case(board, "", "cases") for board in families.generate("wall", 3))
    runner = FakeRunner(
        lambda board, right: met.append((runner.starts, board)) or right, clock=clock
    )
    tables = [
        TimingTable(Workload(mode, "cases", 100, 0, cases), [TimingRow("mine", mode)])
        for mode in ("call", "batch")
    ]
    faults, yardstick = TimingFaults(tables), FakeRunner(clock=clock)
    sampler = Sampler({"mine": runner}, yardstick, warm_up_boards(100, 0), faults, clock)
    Schedule(tables, sampler, TimeBudget(2, 3), clock, set, Progress()).run()
    timed = [each for each in met if each[1] in [case.board for case in cases]]
    assert len(timed) == len(set(timed)) == sum(table.boards for table in tables)
    assert min(len({each.group for each in table.rounds}) for table in tables) >= 3
