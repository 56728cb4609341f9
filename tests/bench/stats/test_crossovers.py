"""A range of sizes, and where solvers cross, from made-up samples."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

from bench import api
from bench.options import parse_options
from bench.report import render
from bench.stats.crossovers import find_crossovers
from tests.bench.report.test_answer import prose, run_of

SIZES = parse_options("run", {"cells": "100..1e6"}).cells


def study(costs, sizes=SIZES, compiled=(), **options):
    """Each solver's time as a function of the size, where the baseline's is the size itself."""
    speedups = {name: [cells / cost(cells) for cells in sizes] for name, cost in costs.items()}
    workloads = [("call", "uniform", cells) for cells in sizes]
    run = run_of(speedups, workloads=workloads, size_range=sizes is SIZES, groups=5, **options)
    solvers = [replace(each, compiled=each.name in compiled) for each in run.solvers]
    return api.Result.of(replace(run, solvers=solvers, crossovers=find_crossovers(run.timings)))


@pytest.mark.parametrize("text", ["100..1000000", "1e2..1E6", "100 .. 1_000_000"])
def test_a_range_is_even_in_its_logarithm(text):
    sizes = parse_options("run", {"cells": text}).cells
    assert sizes[::4] == (100, 1000, 10_000, 100_000, 10**6)
    assert np.diff(np.log10(sizes)) == pytest.approx([0.25] * 16, abs=0.01)


@pytest.mark.parametrize(
    ("text", "sizes"),
    [("2..5", (2, 3, 4, 5)), ("2.5e3", (2500,)), ([1e6, "7..9"], (7, 8, 9, 10**6))],
)
def test_other_sizes(text, sizes):
    assert parse_options("run", {"cells": text}).cells == sizes


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1000..100", "smallest first"),
        ("100..1000..10000", "not a range"),
        ("100..", "not a number of cells"),
        ("100...1000", "not a number of cells"),
        ("100..1e9", "not a number of cells"),
        ("100..10,000", "a comma separates"),
        ("1,000..5000", "a comma separates"),
        ("100.5", "not a number of cells"),
    ],
)
def test_a_bad_range_is_refused(text, said):
    with pytest.raises(api.InputError, match=said):
        parse_options("run", {"cells": text})


def test_the_interval_holds_a_known_crossover():
    held = 0
    for seed, truth in enumerate(np.geomspace(400, 200_000, 20)):
        run = study({"mine": lambda n, at=truth: 0.7 * at + 0.3 * n}, noise=0.08, seed=seed)
        (found,) = run.crossovers
        assert (found.faster_below, found.faster_above) == ("base", "mine")
        assert found.cells == pytest.approx(truth, rel=0.25)
        held += found.cells_low <= truth <= found.cells_high < 2 * truth
    assert held >= 18


def test_a_sudden_step_is_placed_only_between_its_two_sizes():
    (found,) = study({"mine": lambda n: n * (2 if n < 3000 else 0.5)}).crossovers
    assert (found.cells_low, found.cells_high) == pytest.approx((1800, 3200), rel=0.02)


@pytest.mark.parametrize("noise", [0.02, 0.1, 0.5])
def test_twins_never_cross(noise):
    twins = dict.fromkeys("abcdef", lambda n: n)
    assert not study(twins, noise=noise).crossovers


def test_a_row_at_a_crossover_is_a_finding():
    run = study({"mine": lambda n: 500 + n / 2}, noise=0.03)
    said = prose(run)
    assert re.search(r"mine overtakes base at about (9\d0|1,[01]00) cells \(\d+ to 1,\d00\)", said)
    assert "at 1,800 to 1,000,000 cells, but" in said and "at 100 to 560 cells." in said
    assert "verdict slower crossover faster faster faster" in said
    for text in said, render("markdown", run).decode():
        assert not re.search("inconclusive|not clearly|unclear", text)


def test_only_the_crossovers_that_change_a_choice_are_named():
    costs = {"best": lambda n: n / 100, "a": lambda n: 100 + n / 10, "b": lambda n: n / 5}
    everyone_in_python = study(costs)
    assert [each.faster_below for each in everyone_in_python.crossovers] == ["base", "b"]
    assert "overtakes" not in prose(everyone_in_python)
    assert "| a | b | 1,000 |" in render("markdown", everyone_in_python).decode()
    said = "Without numba or a compiler, a overtakes b at about 1,000 cells"
    assert said in prose(study(costs, compiled=["best"]))


def test_two_solvers_that_lose_to_the_baseline_are_still_raced():
    run = study({"a": lambda n: 2000 + 2 * n, "b": lambda n: 4 * n})
    assert "a overtakes b at about 1,000 cells" in prose(run)


def test_a_crossover_between_distant_sizes_is_not_placed():
    run = study({"mine": lambda n: 500 + n / 2}, sizes=(100, 10_000, 100_000))
    assert [(each.cells_low, each.cells_high) for each in run.crossovers] == [(100, 10_000)]
    assert "To find where mine overtakes base, run with cells='100..10000'." in prose(run)
    assert "at about" not in prose(run)


def test_the_page_has_the_answer_first_and_the_table_last():
    text = render("html", study({"mine": lambda n: 500 + n / 2})).decode()
    parts = ['class="answer"', "overtakes", 'id="scaling"', "Rings mark", "Ratio to the fastest"]
    places = [text.index(part) for part in [*parts, 'id="bars"', "<table"]]
    assert places == sorted(places)


def test_a_lead_at_only_the_first_size_is_a_crossover_whenever_it_is_a_verdict():
    runs = [study({"mine": lambda n: n**2 / 140}, noise=0.1, seed=seed) for seed in range(10)]
    ahead = [run for run in runs if (run.timings[0].speedup_low or 0) > 1.05]
    assert len(ahead) > 5 and all(len(run.crossovers) == 1 for run in ahead)


def test_the_picture_of_a_run_names_a_solver_that_failed():
    run = study({"mine": lambda n: n})
    failed = [replace(run.solvers[0], verdict="wrong"), run.solvers[1]]
    run = replace(run, solvers=failed, timings=[t for t in run.timings if t.solver == "base"])
    assert "mine: wrong." in render("svg", run).decode()
