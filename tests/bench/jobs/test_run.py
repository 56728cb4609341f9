"""What `run` does with each kind of solver. calibrate.py measures how well it times."""

import os
import re
from collections import Counter

import pytest

from bench.boards.plan import Plan
from tests.command_line import ROOT

COUNTS = "calls = []"
SOLVERS = {
    "twin": ("return right(board)", ""),
    "small": ("return right(board)", "MAX_CELLS = 100"),
    "crawls": ("while board.cells > 100: pass\nreturn right(board)", ""),
    "zero": ("return 0", ""),
    "lapses": ("calls.append(1)\nreturn right(board) + (len(calls) > 600)", COUNTS),
    "hundred": ("return right(board) if board.cells == 100 else 17", ""),
    "native": (
        "np.ones(2**22).sum() if board.cells > 100 else 0\nreturn right(board)",
        "import numpy as np",
    ),
    "killed": (
        "if board.cells == 3000 and len(calls) < 9 and not os.path.exists('killed'):\n"
        "    open('killed', 'w'); os.kill(os.getpid(), 9)\n"
        "calls.append(1) if board.cells == 1000 else 0\nreturn right(board)",
        COUNTS,
    ),
    "threads": (
        "cores = len(os.sched_getaffinity(idle.native_id))\n"
        "if board.cells == 2000: open('thread.cores', 'a').write(str(cores))\n"
        "return right(board)",
        "import threading\n"
        "idle = threading.Thread(target=time.sleep, args=[999], daemon=True)\nidle.start()",
    ),
    "clock": (
        "return right(board)",
        "from bench.runners.worker.timer import Timer\n"
        "Timer.seconds = lambda self, real=Timer.seconds: real(self) / 9",
    ),
    "batches": ("return right(board)", "def solve_batch(batch): return map(right, batch)"),
    "logs": (
        "log.write(f'{hash(board)}\\n')\nreturn right(board)",
        "log = open(f'{os.getpid()}.log', 'w', 1)",
    ),
}


@pytest.fixture(scope="module")
def run(shared_cli, data, short_first_call):
    files = [shared_cli.solver(name, *parts) for name, parts in SOLVERS.items()]
    options = [
        "--quick",
        "--cells",
        "100,2000,3000",
        "--time-limit",
        0.5,
        "--json",
        "copy.json",
        "--full",
        "--no-sandbox",  # so that the program can keep a log
    ]
    log = str(shared_cli.folder / "program.cores")
    cores = f"import os\nopen({log!r}, 'a').write(str(len(os.sched_getaffinity(0))))\n"
    files += [shared_cli.write("right.py", cores + (data / "programs/right.py").read_text())]
    out = shared_cli(
        "run", *files, data / "misjudged/programs/dies_once.py", *options, status=1
    ).stdout
    return shared_cli, shared_cli.result, out


def rows(result, name):
    return {(t["mode"], t["cells"]): t for t in result["timings"] if t["solver"] == name}


def test_a_run_checks_a_program_on_its_own_sites_sizes():
    plan = Plan(smaller=(50,))
    assert list(plan.counts("call")) == [50, 100]
    assert list(plan.counts("program")) == [100]
    assert set(plan.for_site("leetcode").counts("program")) == {n * n for n in range(2, 21)}


def test_only_right_solvers_are_ranked(run):
    cli, result, out = run
    for name in "zero", "lapses", "hundred":
        assert cli.solvers[name]["verdict"] == "wrong"
        assert not rows(result, name)
    assert "MAX_CELLS = 100" in cli.solvers["hundred"]["failures"][0]["detail"]
    assert max(len(line) for line in out.splitlines() if not line.startswith("replay")) <= 80


def test_a_solver_left_out_of_a_size_has_not_failed(run):
    cli, result, out = run
    for name in "small", "crawls":
        assert cli.solvers[name]["verdict"] == "ok"
        assert set(rows(result, name)) == {("call", 100)}
        assert f"{name} is left out" in out
    assert "at 2,000 cells already" in " ".join(out.split())


def test_modes_have_tables_of_their_own(run):
    cli, result, _ = run
    assert set(rows(result, "python_bfs")) == {("call", 100), ("call", 2000), ("call", 3000)}
    assert {("batch", 100), ("call", 100)} <= set(rows(result, "batches"))
    assert set(rows(result, "right")) == {("program", 100)}
    assert cli.solvers["right"]["startup_seconds"] > 0
    for timing in result["timings"]:
        assert len(timing["samples"]["rounds"]) >= 2


def test_rows_agree_with_their_speed_ups(run):
    _, result, out = run
    for cells in 100, 2000:
        table = [t for t in result["timings"] if (t["mode"], t["cells"]) == ("call", cells)]
        times, baseline = (
            [t["seconds_per_board"] for t in table],
            rows(result, "python_bfs")["call", cells],
        )
        assert times == sorted(times)
        assert [t["speedup"] for t in table] == pytest.approx(
            [baseline["seconds_per_board"] / t for t in times]
        )
        assert re.search(rf"baseline +{baseline['boards']:,} ", out)


def test_a_solver_that_replaces_the_clock_gets_no_rank_and_no_other_loses_its_own(run):
    cli, result, _ = run
    assert (cli.solvers["clock"]["verdict"], rows(result, "clock")) == ("ok", {})
    assert {r["solver"] for r in result["left_out"] if r["cause"] == "unreported"} == {"clock"}


def test_a_solver_that_dies_once_is_not_ranked(run):
    cli, result, _ = run
    (failure,) = cli.solvers["dies_once"]["failures"]
    assert (failure["verdict"], failure["recurs"], rows(result, "dies_once")) == (
        "crash",
        "sometimes",
        {},
    )


def test_a_worker_that_is_killed_once_loses_nothing(run):
    assert (run[0].folder / "killed").exists()
    assert set(rows(run[1], "killed")) == set(rows(run[1], "twin"))


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="cores cannot be chosen here")
def test_a_modules_threads_and_a_program_are_held_to_one_core(run):
    for name in "thread.cores", "program.cores":
        cores = (run[0].folder / name).read_text()
        assert re.fullmatch("[^1]*11+", cores)  # the check comes first, and is held to no core


def test_memory_sees_native_allocations(run):
    native, plain = (rows(run[1], name)["call", 2000]["peak_bytes"] for name in ("native", "twin"))
    assert native > 30 * 2**20 > 10 * plain


def test_no_process_is_timed_on_a_board_twice(run):
    logs = [path.read_text().split() for path in run[0].folder.glob("*.log")]
    timed = [log for log in logs if len(set(log)) > 100]
    assert len(timed) >= 2
    for log in timed:  # but for the 32 boards of the warm-up, and one of each size
        assert sum(count > 1 for count in Counter(log).values()) <= 35


def test_the_json_copy_is_the_saved_run(run):
    cli = run[0]
    assert (cli.folder / "copy.json").read_bytes() == (
        cli.folder / ".bench/runs/0001.json"
    ).read_bytes()


def test_the_gate_races_a_revision_with_its_own_helper(cli, request):
    """The first race is the one test of a verdict on the real clock, so its margin is wide."""
    mine = cli.solver(
        "mine", "return [right(board) for _ in range(helper.TIMES)][0]", "import helper"
    )
    cli.write("helper.py", "TIMES = 1")
    head = cli.commit()
    cli.write("helper.py", "TIMES = 9")
    options = ["--quick", "--cells", 100, "--family", "uniform,local", "--fail-over", "5%"]
    out = cli("run", mine, "--baseline", "mine.py@HEAD", *options, status=1).stdout
    assert "mine is more than 5% slower" in out
    assert {timing["family"] for timing in cli.result["timings"]} == {"uniform", "local"}
    new, old = cli.solvers["mine"], cli.solvers["mine@HEAD"]
    assert (old["revision"], new["revision"]) == (head, f"{head}-dirty")
    assert old["source_hash"] != new["source_hash"]
    assert (cli.folder / "helper.py").read_text() == "TIMES = 9"

    request.getfixturevalue("fake_timing")
    cli.write("helper.py", "TIMES = 2")
    cli.write("cases.txt", cli("generate", "--count", 40).stdout)
    cli(
        "run",
        mine,
        "--baseline",
        "mine.py@last",
        "--cases",
        "cases.txt",
        "--quick",
    )
    assert cli.solvers["mine@last"]["source_hash"] == new["source_hash"]
    assert [(t["family"], t["boards"]) for t in cli.result["timings"]] == [("cases", 40)] * 2
    assert new["source_hash"][:8] in cli("list").stdout


def test_a_new_solver_passes_the_gate_with_a_note_and_repeated_cases_are_timed_once(
    cli, fake_timing
):
    cli.write("cases.txt", "\n".join([cli("generate", "--count", 3).stdout] * 4))
    cli.commit()
    mine = cli.solver("mine", "return right(board)", SOLVERS["batches"][1])
    options = ["--cases", "cases.txt", "--budget", 1, "--mode", "batch", "--fail-over", "5%"]
    out = " ".join(cli("run", mine, "--baseline", "mine.py@HEAD", *options).stdout.split())
    assert "9 of the cases repeat" in out
    assert "The solver is new" in out
    assert [(t["solver"], t["mode"], t["boards"]) for t in cli.result["timings"]] == [
        ("mine", "batch", 3)
    ]


def test_batches_that_only_the_baseline_has_are_not_timed_but_a_gate_misses_them(cli, fake_timing):
    old = cli.solver("old", *SOLVERS["batches"])
    options = [cli.solver("new", "return right(board)"), "--baseline", old, "--cells", 100]
    cli("run", *options, "--quick")
    assert ({t["mode"] for t in cli.result["timings"]}, cli.result["left_out"]) == ({"call"}, [])
    out = cli("run", *options, "--quick", "--fail-over", "50%", status=1).stdout
    assert "new has no time where old has one: batches" in out
    assert {t["mode"] for t in cli.result["timings"]} == {"call"}


def test_last_is_the_last_different_source_however_often_it_is_asked_for(cli, fake_timing):
    def race(*options):
        out = cli("run", "mine.py", *options, "--cells", 100, "--budget", 1).stdout
        return out, [solver["source_hash"] for solver in cli.result["solvers"]]

    cli.solver("mine", "return right(board)  # slowness 2")
    assert "is its own baseline" in race("--baseline", "mine.py")[0]
    out, (first, last) = race("--baseline", "mine.py@last")
    assert (first, "mine and mine@last have the same source" in out) == (last, True)
    cli.solver("mine", "return right(board)")
    for _ in range(2):
        out, (_, last) = race("--baseline", "mine.py@last")
        assert (last, "same source" in out) == (first, False)


def test_a_copy_of_a_built_in_solver_is_pointed_out(cli, fake_timing):
    copy = cli.write("mine.py", (ROOT / "impls/python_bfs.py").read_text())
    out = cli("run", copy, "--cells", 100, "--budget", 1).stdout
    assert "mine and python_bfs have the same source." in out
