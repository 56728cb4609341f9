"""Each built-in solver beside an older version of itself, by family and size.

    python tests/benchmarks/kernels.py [--revision REVISION] [--budget SECONDS] [SOLVER ...]

Run it in a clone. REVISION defaults to version 1.2. `numba_bitboard` is timed beside `cpp_bfs` too.
It takes about eight minutes.
"""

import argparse
from pathlib import Path

from bench import api
from bench.formatting import duration, figure
from bench.stats.ratio import speedup

IMPLS = Path(__file__).parents[2] / "impls"
USUAL = {"uniform": [100, 10**4, 10**6], "local": [10**4]}
WORKLOADS = {
    "numba_bitboard": {**USUAL, "local": [10**4, 10**6], "sparse": [10**4, 10**6]},
    "numpy_frontier": {**USUAL, "local": [100, 10**4], "sparse": [10**4]},
    "scipy_csgraph": USUAL,
    "numba_bfs": USUAL,
    "jump_graph": {"uniform": [100, 10**4], "sparse": [10**6]},
}


def ratio(timing, against):
    if against is None:
        return ""
    found = speedup(timing.samples, against.samples)
    return "{}× ({}-{})".format(*map(figure, (found.value, *found.interval())))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("solvers", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--revision", default="cbd38a0")
    parser.add_argument("--budget", type=float, default=15, help="for each size")
    options = parser.parse_args()
    print("| Solver | Boards | Cells | Time | Against the older version | Against `cpp_bfs` |")
    print("|---|---|--:|--:|--:|--:|")
    for name in options.solvers:
        rivals = ["cpp_bfs"] * (name == "numba_bitboard")
        old = f"{IMPLS / name}.py@{options.revision}"
        for family, sizes in WORKLOADS[name].items():
            budget = options.budget * len(sizes)
            result = api.run(name, *rivals, baseline=old, family=family, cells=sizes, budget=budget)
            rows = {(t.solver, t.mode, t.cells): t for t in result.timings}
            for new in (t for t in result.timings if t.solver == name):
                others = (rows.get((s, new.mode, new.cells)) for s in (result.baseline, "cpp_bfs"))
                cells = [f"`{name}`", f"`{family}`, {new.mode}", f"{new.cells:,}"]
                cells += [duration(new.seconds_per_board), *(ratio(new, each) for each in others)]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
