"""Work that is put off or handed away must happen inside the timer. The clock here counts work."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from bench.runners.interface import Limits
from bench.runners.modules import LoadedModule
from bench.runners.worker import serve
from bench.solvers.arguments import Resolver
from bench.system import posix
from bench.system.workspace import Workspace
from generators import families

work = []


class Later(int):
    def __int__(self):
        work.append(1)
        return 7


class LazyList(list):
    def __iter__(self):
        return (int(Later()) for _ in range(len(self)))


class LazyArray(np.ndarray):
    __iter__ = LazyList.__iter__


class Timer:
    def __init__(self):
        work.clear()

    def seconds(self):
        return len(work)


@pytest.mark.parametrize(
    ("mode", "solve"),
    [
        ("call", lambda board: Later()),
        ("batch", lambda batch: [Later()] * len(batch)),
        ("batch", lambda batch: LazyList([0] * len(batch))),
        ("batch", lambda batch: np.zeros(len(batch), int).view(LazyArray)),
        ("batch", lambda batch: (int(Later()) for _ in batch)),
    ],
)
def test_an_answer_is_a_plain_integer_before_the_timer_stops(monkeypatch, mode, solve):
    monkeypatch.setattr(serve, "Timer", Timer)
    inside = serve._Worker(None)
    inside.solver = SimpleNamespace(solve=solve, solve_batch=solve)
    outcome = inside.sample(families.generate("uniform", 3), mode)
    assert (outcome.answers.tolist(), outcome.seconds, len(work)) == ([7, 7, 7], 3, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the processor clock")
def test_a_child_turns_the_processor_clock_off_and_its_memory_counts():
    script = """import os, time
from bench.system import posix
posix.adopt_orphans()
assert posix.outside_help() is not None
ready, tell = os.pipe()
if not os.fork():
    if not os.fork():  # a grandchild, whose parent ends at once
        table = b"x" * (50 << 20)
        os.write(tell, b"!")
        os.read(0, 1)
    os._exit(0)
os.wait(), os.read(ready, 1)
print(posix.outside_help(), posix.bytes_of_descendants(os.getpid()) >> 20 >= 50, flush=True)
"""
    root = os.path.dirname(posix.__file__) + "/../.."  # noqa: PTH120
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=root, **pipes) as process:
        assert process.stdout.readline() == b"None True\n"


def test_a_solver_cannot_find_its_timed_boards_while_it_is_warmed_up(tmp_path):
    (path := tmp_path / "peeks.py").write_text("""import sys
from generators import Batch
most = 0
def solve(board):
    global most
    frame = sys._getframe()
    while board.cells == 100 and (frame := frame.f_back):
        most = max([most, *(v.cells for v in frame.f_locals.values() if type(v) is Batch)])
    return most
""")
    with Workspace() as workspace:
        (solver,) = Resolver(workspace, print).solvers([path])
        stopwatch = LoadedModule(solver, workspace, Limits()).stopwatch()
        stopwatch.start(families.generate("uniform", 32), set(), 0)
        outcome = stopwatch.time(families.generate("uniform", 1, cells=200), "call", 5)
        stopwatch.stop()
    assert outcome.answers.tolist() == [100]
