"""What a run says first, and how its gate ends, from made-up samples."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from bench import api
from bench.boards.workload import Workload
from bench.report import answer, rankings
from bench.report.formats import chart, terminal
from bench.results import store
from bench.results.schema import Result, SolverResult
from bench.timing import tables
from bench.timing.tables import Round, TimingRow, TimingTable

USUAL = [("call", "uniform", 100), ("call", "uniform", 10_000), ("call", "uniform", 100_000)]
USUAL += [("call", "local", 10_000), ("batch", "uniform", 100), ("batch", "uniform", 10_000)]


def run_of(speedups, noise=0.005, boards=100, seed=0, **fields):
    """Each solver's speed-up over `base` on each of the first usual workloads."""
    random, timings = np.random.default_rng(seed), []
    for at, (mode, family, cells) in enumerate(USUAL[: len(next(iter(speedups.values())))]):
        times = {TimingRow(name, mode): 1 / each[at] for name, each in speedups.items()}
        times[TimingRow("base", mode, is_baseline=True)] = 1
        table = TimingTable(Workload(mode, family, cells, 0), list(times))
        for group in range(10):
            seconds = {
                row: 1e-7 * boards * cells * t * random.lognormal(0, noise)
                for row, t in times.items()
            }
            table.rounds.append(Round(group, boards, seconds, 1e-3))
        timings += tables.summarise(table, {})
    solvers = [
        SolverResult(name=name, verdict="ok", boards=600, source=f"{name}.py", form="module")
        for name in [*speedups, "base"]
    ]
    run = Result(format=1, kind="run", seed=0, solvers=solvers, timings=timings, baseline="base")
    return api.Result.of(replace(run, **fields))


@pytest.mark.parametrize(
    ("speedups", "said"),
    [
        ([1.8, 2.4], "1.8x to 2.4x as fast as base."),
        ([0.5, 0.5], "slower than base, at 0.50x its speed."),
        ([1, 1], "as fast as base, to within 2%."),
        ([1.02], "not clearly faster or slower than base."),
        (
            [2, 0.5, 0.5],
            "2.0x as fast as base on uniform boards of 100 cells, but slower (0.50x) on uniform "
            "boards of 10,000 and 100,000 cells.",
        ),
    ],
)
def test_one_solvers_answer(speedups, said):
    assert (
        str(answer.headline(run_of({"mine": speedups})))
        == f"mine.py is right on 600 boards, and {said}"
    )


def test_the_answer_says_where_the_lead_changes_hands():
    assert answer.headline(run_of({"a": [9, 2, 3], "b": [2, 9, 3]})).endswith(
        "a is the fastest on uniform boards of 100 cells; b on uniform boards of 10,000 cells; "
        "elsewhere none is clearly the fastest."
    )


@pytest.mark.parametrize("noise", [0.01, 0.3, 1.2])
@pytest.mark.parametrize(("solvers", "most_lines"), [(1, 24), (7, 40)])
def test_a_run_fits_a_screen(solvers, most_lines, noise):
    speedups = {f"fourteen_wide{n}": [0.35 * 3.5**n] * 6 for n in range(solvers)}
    run = run_of(speedups, noise, boards=8, warnings=["The machine is noisy. " * 6])
    lines = terminal.render(
        run, full=False, footer="Saved." + "\nNext." * (solvers == 1)
    ).splitlines()
    assert len(lines) < most_lines  # one more may say that numba is compiling
    assert max(map(len, lines)) <= 80


def test_places_follow_the_times_and_close_neighbours_are_marked():
    (table,) = rankings.ranking_tables(run_of({"a": [4], "b": [3.99], "c": [2]}))
    assert [row[0] for row in table.rows] == ["1", "2~", "3", "4"]


def test_too_few_boards_names_its_remedy():
    said = " ".join(str(run_of({"mine": [1.85]}, boards=4)).split())
    assert "on so few boards" in said
    assert "--cells 100 --budget 60" in said


@pytest.mark.parametrize(
    ("speedup", "noise", "status", "last_words"),
    [(1, 0.005, 0, "passes."), (0.8, 0.005, 1, "fails."), (0.95, 0.2, 125, "undecided.")],
)
def test_the_gates_last_line_and_status(speedup, noise, status, last_words):
    run = run_of({"mine": [speedup]}, noise, fail_over=0.05, undecided_status=125)
    assert (run.exit_status, str(run).split()[-1]) == (status, last_words)
    assert ("passes" in str(run) + repr(run)) == (status == 0)


def test_the_gate_does_not_pass_if_the_old_side_read_a_changed_file():
    run = run_of({"mine": [1]}, fail_over=0.05)
    run = replace(run, solvers=[run.solvers[0], replace(run.solvers[1], read_from_today=["/a.py"])])
    assert (run.exit_status, "/a.py" in str(run), "passes" in str(run)) == (2, True, False)


def test_an_undecided_comparison_prints_the_command_that_races_both_versions(cli):
    for speedup in 1, 0.95:
        run = json.loads(store.encode_result(run_of({"mine": [speedup]}, 0.2, seed=int(speedup))))
        cli.write(f".bench/runs/000{1 + (speedup < 1)}.json", json.dumps(run))
    out = cli("compare", "--fail-over", "5%", "--undecided-status", 125, status=125).stdout
    assert (
        "ladderbench run mine.py@run:2 --baseline mine.py@run:1 --cells 100 --fail-over 5%" in out
    )
    assert out.split()[-1] == "undecided."


def test_a_history_keeps_its_order_and_a_failed_version_is_a_row():
    run = run_of({"m@v1": [1], "m@3": [4], "m@4": [2]})
    failed = SolverResult(name="m@2", verdict="compile-error", detail="line 1: oops")
    solvers = [run.solvers[0], failed, *run.solvers[1:3]]
    versions = [replace(each, subject=f"Step {n}") for n, each in enumerate(solvers)]
    run = replace(run, solvers=[*versions, run.solvers[3]])
    assert "The last of them, m@4, is 2.0x as fast as m@v1." in answer.headline(run)
    for text in str(run), chart.render_svg(run).decode():
        places = [text.index(f"Step {n}") for n in range(4)]
        assert (places, "compile" in text, "oops" in text) == (sorted(places), True, False)
