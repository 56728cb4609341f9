"""`numba_bitboard` beside `cpp_bfs` and an older version of itself, by family and size.

    python tests/benchmarks/kernels.py [REVISION]

Run it in a clone. REVISION defaults to version 1.1. It takes about two minutes.
"""

import sys
from pathlib import Path

from bench import api
from bench.formatting import duration, figure
from bench.stats.ratio import speedup

SOURCE = Path(__file__).parents[2] / "impls/numba_bitboard.py"
SIZES = (10**4, 10**6)


def ratio(timing, against):
    found = speedup(timing.samples, against.samples)
    return "{}× ({}-{})".format(*map(figure, (found.value, *found.interval())))


def main(revision="ba014ba"):
    print("| Boards | Cells | Time per board | Against `cpp_bfs` | Against the older version |")
    print("|---|--:|--:|--:|--:|")
    for family, sizes in (
        ("uniform", [100]),
        *((name, SIZES) for name in ("uniform", "local", "sparse")),
    ):
        result = api.run(
            "numba_bitboard", f"{SOURCE}@{revision}", baseline="cpp_bfs", family=family, cells=sizes
        )
        rows = {(t.solver, t.mode, t.cells): t for t in result.timings}
        for mode, cells in [("call", cells) for cells in sizes] + [("batch", 100)] * (
            sizes == [100]
        ):
            new, old, cpp = (
                rows.get((name, mode, cells))
                for name in ("numba_bitboard", f"numba_bitboard@{revision}", "cpp_bfs")
            )
            columns = [
                duration(new.seconds_per_board),
                ratio(new, cpp),
                ratio(new, old) if old else "left out",
            ]
            print(f"| `{family}`, {mode} | {cells:,} | {' | '.join(columns)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
