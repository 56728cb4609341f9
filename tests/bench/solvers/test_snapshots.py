"""A solver runs from its source as it was when the job started."""

import pytest

BREAKS = "for name in 'mine.py', 'helper.py': open(name, 'w').write('not Python')"


def test_an_edit_in_the_middle_of_a_run_changes_nothing(cli):
    cli.write("helper.py", "from impls.python_bfs import solve")
    cli.write("extra.txt", "0")
    body = f"{BREAKS}\nimport helper\nreturn helper.solve(board) + extra"
    prelude = "sys.path.insert(0, os.path.dirname(__file__))\n"
    prelude += "extra = int(open(sys.path[0] + '/extra.txt').read())"
    cli("run", cli.solver("mine", body, prelude), "--budget", 1, "--cells", 100)
    assert (cli.folder / "helper.py").read_text() == "not Python"
    assert len(set(cli.result["timings"][0]["samples"]["processes"])) > 1
    assert {timing["solver"] for timing in cli.result["timings"]} == {"mine", "python_bfs"}


@pytest.mark.parametrize("prelude", ["", BREAKS])
def test_a_traceback_names_the_users_file_and_the_line_that_ran(cli, prelude):
    cli(
        "check", cli.solver("mine", "return 1 / 0", prelude), "--boards", 4, "--no-repair", status=1
    )
    (failure,) = cli.solvers["mine"]["failures"]
    assert 'File "mine.py", line 5, in solve\n    return 1 / 0' in failure["detail"]
    assert (failure["line"], failure["replay"].split()[2]) == (5, "mine.py")


def test_a_file_with_an_odd_name_wins_over_a_revision(cli):
    cli.write("mine.py@x.py", "from impls.python_bfs import solve")
    assert cli("solve", "--solver", "mine.py@x.py", cli.write("a.in", "0 0")).stdout == "17\n"


def test_numbas_own_cache_does_not_hide_an_edit_to_a_helper(cli):
    jitted = "import numba\n{}\n@numba.njit(cache=True)\ndef extra(): return {}\n"
    mine = cli.solver(
        "mine", "return extra()", jitted.format("from helper import extra as f", "f()")
    )
    for answer in 1, 2:
        cli.write("helper.py", jitted.format("", answer))
        assert cli("solve", "--solver", mine, cli.write("a.in", "0 0")).stdout == f"{answer}\n"


def test_numbas_own_cache_does_not_hide_a_change_to_a_data_file(cli):
    jitted = "import numba\nN = int(open('n.txt').read())\n"
    jitted += "@numba.njit(cache=True)\ndef extra(): return N"
    mine = cli.solver("mine", "return extra()", jitted)
    for answer in "12":
        cli.write("n.txt", answer)
        assert cli("solve", "--solver", mine, cli.write("a.in", "0 0")).stdout == f"{answer}\n"


def test_our_cache_notices_an_edit_to_a_helper_in_another_folder(cli):
    jitted = "from generators.jit import jit\n{}\n@jit()\ndef extra(): return {}\n"
    imports = "sys.path.append('lib')\nfrom helper import extra as f"
    mine = cli.solver("mine", "return extra()", jitted.format(imports, "f()"))
    for answer in 1, 2:
        cli.write("lib/helper.py", jitted.format("", answer))
        assert cli("solve", "--solver", mine, cli.write("a.in", "0 0")).stdout == f"{answer}\n"
