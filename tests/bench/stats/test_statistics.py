"""The statistics, on simulated samples from a noisy machine."""

import numpy as np
import pytest

from bench import api
from bench.results.schema import Samples
from bench.stats import compare, ratio
from bench.stats.ranking import ranks


def simulate_rounds(seed, *factors, drift=1, feels=1, clock=1, wobble=0.2, rounds=60, of=0):
    """Each round has new boards, a process lasts for six, and `factors` may differ by round."""
    random, processes = np.random.default_rng(seed), np.arange(rounds) // 6
    cost = np.random.default_rng([of, 1]).lognormal(0, 0.1, rounds)
    machine = drift * random.lognormal(0, wobble, rounds)

    def noisy(cost, feels=1):
        luck = random.lognormal(0, 0.015, rounds)[processes] * random.lognormal(0, 0.04, rounds)
        return (cost * clock * machine**feels * luck)[:, None].tolist()

    shared = {"rounds": list(range(rounds)), "boards": [128], "boards_hash": str(of)}
    shared |= {"yardstick": noisy(1), "processes": processes.tolist()}
    return [Samples(seconds=noisy(cost * np.resize(f, rounds), feels), **shared) for f in factors]


def change_between(old, new):
    return compare.change_between(old, new, np.mean(old.seconds) / np.mean(new.seconds))


def within(seed, factor):
    plain, other = simulate_rounds(seed, 1, factor)
    return ratio.speedup(other, plain)


def paired(seed, factor):
    return change_between(*simulate_rounds(seed, 1), *simulate_rounds(seed + 1000, factor, drift=2))


def unpaired(seed, factor):
    """Two runs of different boards."""
    (old,), (new,) = (
        simulate_rounds(seed, 1, of=seed),
        simulate_rounds(seed + 1000, factor, drift=1.1, of=seed + 1000),
    )
    return change_between(old, new)


@pytest.mark.parametrize("trial", [within, paired, unpaired])
def test_verdicts_are_right_and_intervals_cover(trial):
    assert sum(trial(seed, 1).judge() in ("faster", "slower") for seed in range(200)) <= 2
    ratios = [trial(seed, 1.25) for seed in range(200)]
    assert sum(each.judge() == "slower" for each in ratios) >= 190
    assert sum(low <= 0.8 <= high for low, high in (each.interval() for each in ratios)) >= 180


@pytest.mark.parametrize("trial", [within, paired, unpaired])
def test_a_few_very_slow_boards_give_no_false_speed_up(trial):
    usually_quicker = np.where(np.arange(24) % 8, 0.8, 8)
    judgements = [trial(seed, usually_quicker).judge() for seed in range(50)]
    assert "faster" not in judgements
    assert judgements.count("slower") >= 45


@pytest.mark.parametrize("machine", [{"drift": 1.7}, {"clock": 1.7}], ids=["neighbour", "clock"])
def test_a_solver_that_feels_the_machine_less_than_the_yardstick_does(machine):
    def judgements(factor):
        return [
            change_between(
                *simulate_rounds(seed, 1, feels=0.5),
                *simulate_rounds(seed + 1000, factor, feels=0.5, **machine),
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
    assert ratio.Ratio.of(log, error, freedom).judge() == judgement


@pytest.mark.parametrize("processes", range(2, 11))
@pytest.mark.parametrize("luck", [0.005, 0.035], ids="luck {}".format)
def test_intervals_cover_however_few_the_processes(processes, luck):
    random, held = np.random.default_rng(processes), 0
    for _ in range(600):
        groups = np.repeat(range(processes), random.integers(3, 15, processes))
        old, new = random.lognormal(0, luck, (2, processes))[:, groups]
        noise = random.lognormal(0, 0.02, (2, len(groups)))
        low, high = ratio.ratio_of_totals(old * noise[0], new * noise[1], groups).interval()
        held += low <= 1 <= high
    assert held >= 0.93 * 600


@pytest.mark.parametrize("drift", [0.5, 0.9, 1.3])
def test_only_a_drift_that_the_runs_own_rounds_have_seen_is_sure(drift):
    def sure(**machine):
        (old,), (new,) = (
            simulate_rounds(1, 1, **machine),
            simulate_rounds(2, 1, drift=drift, **machine),
        )
        return np.log(compare.sure_drift(old, new)) / np.log(
            np.mean(new.yardstick) / np.mean(old.yardstick)
        )

    assert 0.6 < sure() <= 1
    assert 0.25 < sure(feels=0.5) < 0.5
    assert sure(wobble=0.005) < 0.1


def test_rows_that_cannot_be_told_apart_share_a_rank():
    assert ranks(simulate_rounds(1, 0.5, 1, 1, 2)) == [1, 2, 2, 4]


def test_files_from_version_1_0_compare_much_as_they_did(data):
    """Version 1.0 printed these changes in percent, and called each inconclusive."""
    changes = api.compare(data / "version-1.0/old.json", data / "version-1.0/new.json").changes
    assert {change.judgement for change in changes} == {"inconclusive"}
    for change, printed in zip(changes, [2.2, 3.3, -3.3, 1.6], strict=True):
        low, high = change.speedup.interval()
        assert low < 1 / (1 + printed / 100) < high < 2 * low


def test_the_few_boards_of_a_version_1_0_file_give_no_speed_up(data):
    """Its eight boards of 10,000 cells happen to be easy, and each was timed three times."""
    changes = api.compare(data / "reports/run-again.json", data / "format-1.json").changes
    assert {change.judgement for change in changes if change.new.cells > 100} == {"inconclusive"}
