"""Small jobs need no compiler."""

import pytest

from bench.boards import chunks
from tests import ready_boards


def test_the_ready_made_boards_are_the_generators_own():
    assert chunks.READY_FILE.read_bytes() == ready_boards.content(), "run tests/ready_boards.py"


@pytest.mark.parametrize(
    "arguments", [["--help"], ["list"], ["solve", "a.in"], ["check", "a.py", "--boards", 30]]
)
def test_numba_is_not_imported(cli, data, arguments):
    cli.write("a.in", "1 1\n2 99\n50 40\n")
    cli.write("a.py", (data / "programs/right.py").read_text())
    imports = cli(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert " click\n" in imports
    assert " numba\n" not in imports
