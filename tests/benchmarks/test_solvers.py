"""`pytest tests/benchmarks` times every solver in impls/. A plain `pytest` runs each once."""

from functools import cache
from importlib import import_module

import pytest

from bench.submissions.resolver import SubmissionResolver
from generators import families, reference

NAMES = [s.name for s in SubmissionResolver(None, print).solvers(["all"]) if s.kind == "built-in"]
BOARDS = {100: 4096, 10_000: 32, 100_000: 4}


@cache
def workload(cells):
    batch = families.generate("uniform", BOARDS[cells], cells=cells)
    return batch, list(batch), reference.answers(batch).tolist()


def load(name, cells):
    solver = pytest.importorskip(f"impls.{name}", exc_type=ImportError)
    if cells > getattr(solver, "MAX_CELLS", cells):
        pytest.skip("over its MAX_CELLS")
    return solver


def has_batch(name):
    try:
        return hasattr(import_module(f"impls.{name}"), "solve_batch")
    except ImportError:
        return False


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("cells", BOARDS)
def test_calls(benchmark, name, cells):
    solve, (_, boards, expected) = load(name, cells).solve, workload(cells)
    benchmark.group = f"{len(boards)} calls at {cells} cells"
    solve(boards[0])  # compiles
    assert benchmark(lambda: list(map(solve, boards))) == expected


@pytest.mark.parametrize("name", list(filter(has_batch, NAMES)))
@pytest.mark.parametrize("cells", BOARDS)
def test_batch(benchmark, name, cells):
    solve_batch, (batch, _, expected) = load(name, cells).solve_batch, workload(cells)
    benchmark.group = f"a batch of {len(batch)} at {cells} cells"
    solve_batch(batch)  # compiles
    assert list(benchmark(solve_batch, batch)) == expected
