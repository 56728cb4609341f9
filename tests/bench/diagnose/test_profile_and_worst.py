"""`profile` and `worst`."""

import random
import shutil

import pytest

from bench import api
from bench.boards.mutation import mutate
from bench.boards.plan import Plan
from bench.diagnose.fuzzer import TOTAL, Fuzzer
from bench.diagnose.worst_board import WorstBoardSearch
from generators import contest, families, text
from tests.bench.fakes import FakeRunner, FakeSolver

pytestmark = pytest.mark.usefixtures("no_sanitizers")
COUNTING = """for _ in range(board.cells):
    for _ in range(board.cells // 20):
        helper.work()
return right(board)"""


def test_lines_are_counted_exactly_and_the_one_that_grows_fastest_is_named(cli):
    cli.write("helper.py", "def work():\n    return 1\n")
    cli("profile", cli.solver("mine", COUNTING, "import helper"), "--cells", "40,100")
    solver = cli.solvers["mine"]
    hits = {(line["file"], line["line"]): line["hits"] for line in solver["lines"]}
    assert [hits["", 7], hits["helper.py", 2]] == pytest.approx([500, 500])
    assert sum(line["share"] for line in solver["lines"]) == pytest.approx(1)
    assert solver["profile"]["growth"]["hits_before"] == pytest.approx(80)
    assert not cli.result["timings"]
    for form in "html", "markdown":
        assert "helper.work()" in cli("report", "--format", form).stdout


@pytest.mark.parametrize(
    ("name", "tool", "line"), [("right.c", "gcc", 10), ("right.js", "node", 4)]
)
def test_a_program_gets_counts_and_no_times(tmp_path, data, name, tool, line):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not on the PATH")
    (tmp_path / "a.in").write_text("1 1\n50 60\n90 80\n")  # it visits all but the two starts
    result = api.profile(data / "programs" / name, cases=tmp_path / "a.in")
    lines = {each.line: each for each in result.solvers[0].lines}
    assert (lines[line].hits, lines[line].share) == (98, None)
    assert "These are counts" in str(result)


def test_a_numba_solver_is_counted_with_the_compiler_off(tmp_path):
    (tmp_path / "a.in").write_text("1 1\n50 60\n90 80\n")
    (solver,) = api.profile("numba_bitboard", cases=tmp_path / "a.in").solvers
    assert "small.py" in {line.file for line in solver.lines}


def test_a_wrong_solver_is_reported_as_a_check_would():
    result = api.worst("wrong.ignores_snakes", budget=1)
    assert (result.exit_status, result.solvers[0].worst) == (1, None)
    assert "expected " in str(result)


def test_the_search_finds_a_cliff():
    runner = FakeRunner(seconds=lambda board: 0.03 if len(board.snakes) >= 14 else 0.001)
    loaded = FakeSolver(mode="call", runner=runner)
    worst = WorstBoardSearch([loaded], Plan(sizes=(100,)), runner.clock).run(None, 5, print)
    assert len(text.parse(worst.board).snakes) >= 14
    assert worst.times_typical == pytest.approx(30, rel=0.1)


def test_the_worst_boards_are_saved_for_other_commands(cli):
    cli("worst", cli.solver("mine", "return right(board)"), "--budget", 0.5, "--out", "slow")
    assert (cli.folder / "slow/worst-1.in").read_text() == cli.solvers["mine"]["worst"]["board"]
    cli("profile", "mine.py", "--cases", "slow")
    assert "is there already" in cli("worst", "mine.py", "--out", "slow", status=2).stderr


def test_the_climb_follows_a_rare_count_to_a_board_that_no_family_has():
    def measure(board):
        short = sum(end == start + 2 for start, end in board.jumps.items())
        return {"a rare line": short, TOTAL: 1000 * (short >= 10)}

    climb = Fuzzer(measure, lambda b: contest.broken_rule(b) is None, random.Random(0), strict=True)
    climb.run(families.generate("mix", 30), lambda: climb.tried / 2000)
    assert measure(climb.finalists(1)[0])[TOTAL] == 1000


@pytest.mark.parametrize("cells", [12, 100, 1000])
def test_a_strict_mutation_keeps_the_jumps_apart(cells):
    dice, (board, other) = random.Random(0), families.generate("uniform", 2, cells=cells)
    for _ in range(300):
        board = mutate(board, other, dice, strict=True)
        touched = [1, cells, *board.starts, *board.ends]
        assert len(set(touched)) == len(touched)
