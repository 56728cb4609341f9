"""The solvers that have a name, and the line that says what a solver is."""

import shutil
from pathlib import Path

import pytest

import impls
from bench import api
from bench.cli import new
from bench.solvers import registry
from bench.solvers.solver import Snapshot, Solver

STARTERS = Path(new.__file__).with_name("templates")


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not on the PATH")
def test_a_c_file_in_impls_is_a_built_in(tmp_path, monkeypatch):
    shutil.copy(STARTERS / "c.txt", tmp_path / "quick.c")
    (tmp_path / "_helper.c").touch()
    monkeypatch.setattr(registry, "_IMPLS", tmp_path)
    assert list(registry.registered(print)) == ["quick"]
    (solver,) = api.check("quick", boards=20).solvers
    assert (solver.name, solver.verdict, solver.form, solver.compiled) == ("quick", "ok", "C", True)


def test_a_solver_that_is_only_in_the_working_folder_is_pointed_out(cli):
    ours = Path(impls.__file__).parent
    cli.write("impls/python_bfs.py", (ours / "python_bfs.py").read_bytes())
    assert "installed" not in cli("list").stdout
    cli.write("impls/fresh.py", "def solve(board): ...")
    cli.write("impls/python_levels.py", "def solve(board): ...")
    assert "fresh.py is not among the solvers in the installed" in cli("list").stdout
    assert "To use it, name the file" in cli("run", "fresh", status=2).stderr
    cli("check", "python_levels", "python_bfs", "--boards", 5)
    (note,) = cli.result["notes"]
    assert "python_levels.py differs from the python_levels" in note


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('# mine.py\n"""Bits in a word."""\n', "Bits in a word."),
        ('"""\nTwo queues.\n\nMore."""', "Two queues."),
        ("// A ring buffer.\n#include <stdint.h>", "A ring buffer."),
        ("/* A ring buffer. */\n", "A ring buffer."),
        ('import os\n"""Not a docstring."""', ""),
        ("#include <stdint.h>\n// A helper.\n", ""),
    ],
)
def test_a_solver_is_described_by_its_first_line(text, line):
    snapshot = Snapshot(Path("mine"), {}, {"mine": text})
    assert registry.describe_solver(Solver("mine", "file", "", "", "", snapshot=snapshot)) == line
