"""Print how peak memory grows from 10^6 to 10^7 cells. It needs Linux, and about a minute.

python tests/benchmarks/memory.py
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path

from bench.submissions.resolver import SubmissionResolver
from bench.system import posix
from generators import families, reference, text


def prepare(name, cells, seed, path):
    """The call to be weighed, with its input made."""
    generate = partial(families.generate, "uniform", cells=cells, seed=seed)
    if name == "generator":
        return generate
    (board,) = generate()
    if name == "reader":
        path.write_text(text.write(board))
        return partial(text.read, path)
    solve = reference.answer if name == "reference" else import_module(f"impls.{name}").solve
    return partial(solve, board)


def peak_megabytes(name, cells):
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "board.txt")
        prepare(name, 1000, 0, path)()  # compiles
        for seed in range(3):
            work = prepare(name, cells, seed, path)
            before = posix.reset_peak(posix.peak_control())
            work()
            peaks.append(posix.resident("VmHWM") - before)
    return max(peaks) / 2**20


def main():
    solvers = [
        s.name for s in SubmissionResolver(None, print).solvers(["all"]) if s.kind == "built-in"
    ]
    print("| | 10^6 cells | 10^7 cells | Growth |\n|---|--:|--:|--:|")
    # A fresh process for each figure, since what is left on the heap changes the next peak.
    with ProcessPoolExecutor(2, max_tasks_per_child=1) as pool:
        for name in ["generator", "reader", "reference", *solvers]:
            small, large = pool.map(partial(peak_megabytes, name), [10**6, 10**7])
            print(f"| {name} | {small:.1f} | {large:.0f} | {large / small:.1f}x |")


if __name__ == "__main__":
    main()
