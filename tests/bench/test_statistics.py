"""The statistics, on simulated samples from a noisy machine."""

import numpy as np
import pytest
from bench.timing.drift import change
from bench.timing.rows import Row

from bench.results.schema import Samples
from bench.timing import heats, statistics
from bench.timing.standings import Standings

ROUNDS, SLICES = 8, 24
COST = np.random.default_rng(0).lognormal(0, 0.2, SLICES)  # boards differ


def simulate(seed, *factors, drift=1, feels=1, clock=1):
    """Solvers take turns, with slow spells, spikes, and each process's own luck."""
    random = np.random.default_rng(seed)
    machine = (
        drift * random.lognormal(0, 0.3, (ROUNDS, 1)) * random.choice([1, 1.5], (ROUNDS, SLICES))
    )

    def noisy(cost, feels):
        spikes = 1 + 3 * (random.random(machine.shape) < 0.08)
        luck = random.lognormal(0, 0.015, (ROUNDS, 1)) * random.lognormal(0, 0.03, machine.shape)
        return (cost * clock * machine**feels * spikes * luck).tolist()

    shared = {"rounds": list(range(ROUNDS)), "boards": [128] * SLICES, "boards_hash": "h"}
    yardstick = noisy(1, 1)
    return [Samples(seconds=noisy(COST * f, feels), yardstick=yardstick, **shared) for f in factors]


def within(seed, factor):
    plain, other = simulate(seed, 1, factor)
    return statistics.speedup(other, plain)


def between(seed, factor):
    return change(*simulate(seed, 1), *simulate(seed + 1000, factor, drift=2))


@pytest.mark.parametrize("trial", [within, between])
def test_verdicts_are_right_and_intervals_cover(trial):
    assert sum(trial(seed, 1).judge() in ("faster", "slower") for seed in range(200)) <= 2
    ratios = [trial(seed, 1.25) for seed in range(200)]
    assert sum(ratio.judge() == "slower" for ratio in ratios) >= 190
    assert sum(low <= 0.8 <= high for low, high in (ratio.interval() for ratio in ratios)) >= 180


@pytest.mark.parametrize("trial", [within, between])
def test_a_few_very_slow_boards_give_no_false_speed_up(trial):
    usually_quicker = np.where(np.arange(SLICES) % 8, 0.8, 8)
    judgements = [trial(seed, usually_quicker).judge() for seed in range(50)]
    assert "faster" not in judgements
    assert judgements.count("slower") >= 45


@pytest.mark.parametrize("machine", [{"drift": 1.7}, {"clock": 1.7}], ids=["neighbour", "clock"])
def test_a_solver_that_feels_the_machine_less_than_the_yardstick_does(machine):
    def judgements(factor):
        return [
            change(
                *simulate(seed, 1, feels=0.5), *simulate(seed + 1000, factor, feels=0.5, **machine)
            ).judge()
            for seed in range(100)
        ]

    assert sum(judgement in ("faster", "slower") for judgement in judgements(1)) <= 2
    assert judgements(2.2).count("slower") >= 95


@pytest.mark.parametrize(
    ("log", "error", "freedom", "judgement"),
    [
        (0.1, 0.01, 4, "faster"),
        (-0.1, 0.01, 4, "slower"),
        (0.01, 0.001, 4, "same"),
        (0.1, 0.05, 4, "inconclusive"),
        (3, 0, 0, "inconclusive"),
    ],
)
def test_the_four_judgements(log, error, freedom, judgement):
    assert statistics.Ratio(log, error, freedom).judge() == judgement


def test_rows_that_cannot_be_told_apart_share_a_rank():
    heat = heats.heat("call", "uniform", 12_800, 0, quick=False)
    rows = [Row(name, heat, "call", width=SLICES) for name in ["slow", "a", "b", "fast"]]
    for row, samples in zip(rows, simulate(1, 2, 1, 1, 0.5), strict=True):
        pairs = zip(samples.seconds, samples.yardstick, strict=True)
        row.rounds = {n: list(zip(*pair, strict=True)) for n, pair in enumerate(pairs)}
    timings = Standings(rows, "slow").timings({"fast": 150})
    assert {t.solver: t.rank for t in timings} == {"fast": 1, "a": 2, "b": 2, "slow": 4}
    fast = timings[0]
    assert fast.repaid_after == np.ceil(150 / (fast.seconds_per_board * (fast.speedup - 1)))
    for timing in timings:  # a time is one that was measured
        assert timing.seconds_per_board == np.median(timing.samples.seconds, axis=0).mean()
