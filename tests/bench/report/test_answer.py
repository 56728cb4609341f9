"""What a run says first, and how its gate ends, from made-up samples."""

import contextlib
import io
import json
import re

import numpy as np
import pytest
from msgspec.structs import replace

from bench import api
from bench.boards.workload import Workload
from bench.report import answer, render
from bench.report.formats import chart, terminal
from bench.results import store
from bench.results.schema import LeftOut, Result, SolverResult
from bench.timing import tables
from bench.timing.tables import Pace, Round, TimingRow, TimingTable

USUAL = [("call", "uniform", 100), ("call", "uniform", 10_000), ("call", "uniform", 100_000)]
USUAL += [("call", "local", 10_000), ("batch", "uniform", 100), ("batch", "uniform", 10_000)]


def run_of(
    speedups, noise=0.005, boards=100, seed=0, workloads=USUAL, startups=(), groups=10, **fields
):
    """Each solver's speed-up over `base` on each of the first workloads."""
    random, timings = np.random.default_rng(seed), []
    for at, (mode, family, cells) in enumerate(workloads[: len(next(iter(speedups.values())))]):
        times = {TimingRow(name, mode): 1 / each[at] for name, each in speedups.items()}
        times[TimingRow("base", "call" if mode == "program" else mode, is_baseline=True)] = 1
        table = TimingTable(Workload(mode, family, cells, 0), list(times))
        table.paces = dict.fromkeys(times, Pace(boards, 1))
        for group in range(groups):
            seconds = {
                row: 1e-7 * cells * t * random.lognormal(0, noise) for row, t in times.items()
            }
            table.rounds.append(Round(group, seconds, 1e-3))
        timings += tables.summarise(table, {})
    solvers = [
        SolverResult(
            name=name,
            verdict="ok",
            boards=600,
            source=f"{name}.py",
            form="module",
            startup_seconds=dict(startups).get(name, 0.001),
        )
        for name in [*speedups, "base"]
    ]
    run = Result(format=1, kind="run", seed=0, solvers=solvers, timings=timings, baseline="base")
    return api.Result.of(replace(run, **fields))


def prose(report):
    return " ".join(str(report).split())


@pytest.mark.parametrize(
    ("speedups", "said"),
    [
        ([1.8, 2.4], "1.8× to 2.4× as fast as base."),
        ([0.5, 0.5], "2.0× slower than base."),
        ([1, 1], "as fast as base, to within 2%."),
        ([1.02], "not clearly faster or slower than base: any difference is under 3%."),
        (
            [2, 0.5, 0.5],
            "2.0× as fast as base at 100 cells, but 2.0× slower at 10,000 and 100,000 cells.",
        ),
    ],
)
def test_one_solvers_answer(speedups, said):
    run = run_of({"mine": speedups}, noise=1e-4)
    assert answer.headline(run) == f"mine.py is right on 600 boards, and {said}"


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ([8], [2], "a is the fastest, 4.0× as fast as b."),
        ([8, 3], [2, 0.5], "a is the fastest everywhere, 3.0× to 4.0× as fast as the runner-up."),
        ([3], [3], "are too close to call."),
        (
            [8, 2, 3],
            [2, 6, 3],
            "The fastest is a at 100 cells (by 4.0×) and b at 10,000 cells (by 3.0×).",
        ),
        ([8, 2, 3], [2, 6, 3], "are too close to call at 100,000 cells."),
        (
            [2, 2, 2, 2, 8, 8],
            [4] * 6,
            "The fastest is a in batches (by 2.0×) and b elsewhere (by 2.0×).",
        ),
    ],
)
def test_the_answer_names_each_winner_and_its_margin(a, b, said):
    assert said in answer.headline(run_of({"a": a, "b": b}, noise=1e-4))


def test_programs_are_compared_with_each_other_and_not_with_a_function():
    run = run_of({"c": [0.03], "py": [0.001]}, 1e-4, workloads=[("program", "uniform", 100)])
    assert answer.headline(run).endswith("c is the fastest, 30× as fast as py.")
    assert "base" not in str(run)


def test_no_claim_covers_a_size_that_a_solver_was_left_out_of():
    def without_the_largest(run):
        rows = [t for t in run.timings if t.cells == 100_000 and t.solver != "base"]
        left_out = [
            LeftOut(solver=t.solver, mode=t.mode, family=t.family, cells=t.cells, reason="big")
            for t in rows
        ]
        return replace(run, timings=[t for t in run.timings if t not in rows], left_out=left_out)

    for solvers in {"a": [4] * 3}, {"a": [4] * 3, "b": [2] * 3}:
        assert " at 100 and 10,000 cells" in answer.headline(without_the_largest(run_of(solvers)))


def test_a_wide_gap_on_too_few_samples_is_not_called_close():
    said = str(run_of({"a": [40], "b": [2]}, groups=1))
    assert "too few or too noisy" in prose(said) and "close" not in said


def test_a_late_start_changes_the_advice():
    solvers = {"jit": [10], "c": [5], "py": [2]}
    assert "to start" not in str(run_of(solvers))
    assert (
        "jit takes 2.0 s to start, so c finishes first until about 2,000,000 boards of 100 cells."
    ) in prose(run_of(solvers, startups={"jit": 2}))


@pytest.mark.parametrize(("noise", "time"), [(1e-4, "4.37 µs"), (0.05, "4.4 µs"), (1, "7 µs")])
def test_a_time_has_no_more_digits_than_are_known(noise, time):
    assert f"mine {time} base" in prose(run_of({"mine": [10 / 4.37]}, noise, seed=3))


@pytest.mark.parametrize("width", [80, 100])
@pytest.mark.parametrize("noise", [0.01, 0.3, 1.2])
@pytest.mark.parametrize("solvers", [1, 7, 11])
def test_a_run_fits_a_screen(solvers, noise, width):
    speedups = {f"fourteen_wid{n:02}": [0.35 * 2.5**n] * 6 for n in range(solvers)}
    startups = {max(speedups): 1}
    run = run_of(speedups, noise, 8, startups=startups, warnings=["The machine is noisy."])
    footer = "Saved." + "\nNext." * (solvers == 1)
    lines = terminal.render(run, width, full=False, footer=footer).splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= width
    assert all(sum(line.startswith(f"{name}  ") for line in lines) == 1 for name in speedups)


def test_a_verdict_on_few_boards_says_how_many():
    assert "verdict faster by 1.9× boards timed 40" in prose(
        run_of({"mine": [1.88]}, 1e-4, boards=4)
    )
    assert "Winners timed on 40 boards." in prose(run_of({"a": [4], "b": [2]}, boards=4))


@pytest.mark.parametrize("form", ["table", "markdown", "html", "svg"])
def test_every_format_warns_of_noise(form):
    run = run_of({"mine": [2]}, warnings=["The machine is noisy."])
    assert "The machine is noisy." in render(form, run).decode()
    assert "The machine is noisy." in str(run)


@pytest.mark.parametrize(("encoding", "said"), [("ascii", "2.0x"), ("utf-8", "2.0×")])
def test_signs_follow_the_outputs_encoding(encoding, said):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)):
        assert said.encode(encoding) in str(run_of({"mine": [2]}, 1e-4)).encode(encoding)


def test_a_passing_gate_reads_as_a_pass():
    said = prose(run_of({"mine": [0.98]}, fail_over=0.05))
    assert "and no more than 5% slower than base." in said
    assert not re.search("unclear|inconclusive|not clearly", said)


def test_a_comparison_opens_with_what_changed_and_lists_only_that():
    old, new = (run_of({"mine": [2, speedup]}, seed=int(speedup)) for speedup in (2, 1.6))
    short, full = (prose(api.compare(old, new, full=full)) for full in (False, True))
    assert re.match(
        r"mine takes 2[456]% more time at 10,000 cells; elsewhere a change of about [34]% would",
        short,
    )
    assert (short.count(" cells"), "base" in short.partition("Old:")[0]) == (2, False)
    assert full.count("base 10") == 2
    assert prose(api.compare(old, old)).startswith("Nothing clearly changed: a change of about 3%")


def test_a_fast_row_that_an_older_version_timed_cold_gives_no_speed_up():
    def saved(run):
        return store.decode_result(store.encode_result(run), "run")

    old, new = (
        run_of({"fast": [100], "slow": [1]}),
        run_of({"fast": [200], "slow": [2]}, paced=True),
    )
    changes = api.compare(saved(old), saved(new)).changes
    assert {change.new.solver for change in changes if change.judgement == "faster"} == {"slow"}


@pytest.mark.parametrize("wobble", [0.001, 0.3])
@pytest.mark.parametrize("machine", [0.5, 0.7, 0.9, 1.3])
def test_a_change_never_contradicts_the_two_times_beside_it(machine, wobble):
    def on_a_machine(run, factor):
        speeds = factor * np.random.default_rng(0).lognormal(0, wobble, (10, 1))
        timings = []
        for timing in run.timings:
            seconds, yardstick = (
                speeds * getattr(timing.samples, name) for name in ("seconds", "yardstick")
            )
            samples = replace(
                timing.samples, seconds=seconds.tolist(), yardstick=yardstick.tolist()
            )
            timings.append(replace(timing, samples=samples, seconds_per_board=seconds.mean()))
        return replace(run, timings=timings)

    old, new = (
        on_a_machine(run_of({"mine": [2]}), 1),
        on_a_machine(run_of({"mine": [1.6]}), machine),
    )
    said = str(api.compare(old, new, full=True))
    before, after, change = map(
        float, re.search(r"mine .* (\S+) µs +(\S+) µs +(\S+)%", said).groups()
    )
    assert 0 <= change <= 26 and change * (after - before) >= 0
    assert change > 10 or wobble < 0.1 or machine == 0.5  # a drift that no round has seen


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
        run["solvers"][0]["source_hash"] = str(speedup)
        cli.write(f".bench/runs/000{1 + (speedup < 1)}.json", json.dumps(run))
    out = cli("compare", "--fail-over", "5%", "--undecided-status", 125, status=125).stdout
    assert (
        "ladderbench run mine.py@run:2 --baseline mine.py@run:1 --cells 100 --fail-over 5%" in out
    )
    assert out.split()[-1] == "undecided."


def test_a_history_keeps_its_order_and_a_failed_version_is_a_row():
    run = run_of({"m@v1": [1], "m@3": [4], "m@4": [2]}, 1e-4)
    failed = SolverResult(name="m@2", verdict="compile-error", detail="line 1: oops")
    solvers = [run.solvers[0], failed, *run.solvers[1:3]]
    versions = [replace(each, subject=f"Step {n}") for n, each in enumerate(solvers)]
    run = replace(run, solvers=[*versions, run.solvers[3]])
    assert "The last of them, m@4, is 2.0× as fast as m@v1." in answer.headline(run)
    assert re.search(r"3 Step 2 .* 4.0× faster\n4 Step 3 .* 2.0× slower\n", str(run))
    for text in str(run), chart.render_svg(run).decode():
        places = [text.index(f"Step {n}") for n in range(4)]
        assert (places, "compile" in text, "oops" in text) == (sorted(places), True, False)


def test_printing_a_result_fits_the_screen_as_the_command_does():
    run = run_of({f"s{k}": [2 + k] * 6 for k in range(14)}, startups={"s13": 1})
    assert f"{run}\n" == terminal.render(run, full=False)
    assert "\n\n" not in str(run)


def test_a_run_whose_only_program_was_left_out_still_has_a_picture():
    run = run_of({"mine": [2]})
    gone = LeftOut(solver="mine", mode="program", family="uniform", cells=100, reason="too slow")
    run = replace(run, timings=[t for t in run.timings if t.solver == "base"], left_out=[gone])
    assert "mine is left out: too slow." in chart.render_svg(run).decode()
