"""Print how peak memory grows from 10^6 to 10^7 cells. It needs Linux, and about a minute.

python tests/benchmarks/memory.py
"""

import pkgutil
import tempfile
from collections import defaultdict
from importlib import import_module
from pathlib import Path

import impls
from bench.runners import posix
from generators import families, reference, text

SIZES = (1000, 10**6, 10**7)  # the first only compiles


def main():
    names = [found.name for found in pkgutil.iter_modules(impls.__path__) if not found.ispkg]
    solvers = {name: import_module(f"impls.{name}").solve for name in names}
    peaks = defaultdict(lambda: dict.fromkeys(SIZES, 0))

    def weigh(name, cells, work, *arguments, **options):
        before = posix.reset_peak()
        value = work(*arguments, **options)
        peaks[name][cells] = max(peaks[name][cells], posix.resident("VmHWM") - before)
        return value

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "board.txt")
        for cells in SIZES:
            for seed in range(3):
                (board,) = weigh(
                    "generator", cells, families.generate, "uniform", cells=cells, seed=seed
                )
                path.write_text(text.write(board))
                weigh("reader", cells, text.read, path)
                for name, solve in {"reference": reference.answer, **solvers}.items():
                    weigh(name, cells, solve, board)
    print("| | 10^6 cells | 10^7 cells | Growth |\n|---|--:|--:|--:|")
    for name, by_size in peaks.items():
        _, small, large = (peak / 2**20 for peak in by_size.values())
        print(f"| {name} | {small:.1f} | {large:.0f} | {large / small:.1f}x |")


if __name__ == "__main__":
    main()
