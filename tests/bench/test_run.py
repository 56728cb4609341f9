"""What `run` does with each kind of solver. calibrate.py measures how well it times."""

import pytest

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
    "batches": ("return right(board)", "def solve_batch(batch): return map(right, batch)"),
    "logs": (
        "log.write(f'{hash(board)}\\n')\nreturn right(board)",
        "log = open(f'{os.getpid()}.log', 'w', 1)",
    ),
}


@pytest.fixture(scope="module")
def run(shared_cli, data):
    files = [shared_cli.solver(name, *parts) for name, parts in SOLVERS.items()]
    options = ["--quick", "--cells", "100,2000,3000", "--time-limit", 0.5, "--json", "copy.json"]
    out = shared_cli("run", *files, data / "programs/right.py", *options, status=1).stdout
    return shared_cli, shared_cli.result, out


def rows(result, name):
    return {(t["mode"], t["cells"]): t for t in result["timings"] if t["solver"] == name}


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
        assert timing["speedup_low"] <= timing["speedup"] <= timing["speedup_high"]
        assert len(timing["samples"]["rounds"]) >= 2


def test_memory_sees_native_allocations(run):
    native, plain = (rows(run[1], name)["call", 2000]["peak_bytes"] for name in ("native", "twin"))
    assert native > 30 * 2**20 > 10 * plain


def test_no_process_is_timed_on_a_board_twice(run):
    logs = [path.read_text().split() for path in run[0].folder.glob("*.log")]
    timed = [log for log in logs if len(set(log)) > 100]
    assert len(timed) >= 2
    for log in timed:
        assert sum(log.count(board) > 1 for board in set(log)) <= 32  # the rehearsal's


def test_the_json_copy_is_the_saved_run(run):
    cli = run[0]
    assert (cli.folder / "copy.json").read_bytes() == (
        cli.folder / ".bench/runs/0001.json"
    ).read_bytes()
