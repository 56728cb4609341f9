"""How often are identical solvers told apart, and how often is extra work found?

    python tests/benchmarks/calibrate.py FOLDER [--trials 20] [--kind python|numba|built-in]

A trial is one default `run` of five solvers that differ only in their amount of work. Between runs,
each solver is compared with the plain one of the run before, as if the file had been edited. Runs
are kept in FOLDER, and those already there count. Each takes over half a minute of a quiet machine.

With `--kind built-in`, plain default runs are compared, so every difference claimed is false.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from bench.timing.compare import compare
from msgspec.structs import replace

from bench.results import store

EXTRA = {"plain": 0, "twin": 0, "more5": 5, "more10": 10, "more25": 25}  # percent

# The work is a whole search of a made-up board, longer by the extra share. The real answer comes
# from a fast solver whose time is the same for all, so the extra time is a little under that share.
SOLVER = """
{prelude}
def work(cells):
    for _ in range({repeats}):
        rolls, queue = [0] * (cells + 1), [1] * (cells + 1)
        head, tail = 0, 1
        while head < tail:
            cell = queue[head]
            head += 1
            for lands in range(cell + 1, min(cell + 6, cells) + 1):
                if not rolls[lands]:
                    rolls[lands] = rolls[cell] + 1
                    queue[tail] = lands
                    tail += 1
    return head

def solve(board):
    work(board.cells * (100 + {extra}) // 100)
    return answer(board)
"""
KINDS = {
    "python": {"prelude": "from impls.cpp_bfs import solve as answer", "repeats": 1},
    "numba": {
        "prelude": "import numba\nfrom impls.numba_bitboard import solve as answer\n"
        "@numba.njit(cache=True)",
        "repeats": 10,
    },
}


def collect(folder, kind, runs):
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "bench", "run"]
    if kind in KINDS:
        for name, extra in EXTRA.items():
            (folder / f"{name}.py").write_text(SOLVER.format(**KINDS[kind], extra=extra))
        command += [*(f"{name}.py" for name in EXTRA), "--baseline", "plain"]
    while len(paths := sorted((folder / store.RUNS).glob("*.json"))) < runs:
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return [store.load(path) for path in paths]


def as_plain(result, name):
    timings = [
        replace(timing, solver="plain") for timing in result.timings if timing.solver == name
    ]
    return replace(result, timings=timings)


def tabulate(results):
    """For each kind of trial and each solver, whether each trial claimed the difference."""
    claims = defaultdict(lambda: defaultdict(list))

    def record(trial, name, judgement):
        told_apart = judgement == "slower" or (judgement == "faster" and not EXTRA[name])
        claims[trial][name].append(told_apart)

    for old, new in pairwise(results):
        for name in list(EXTRA)[1:]:
            for timing in as_plain(new, name).timings:
                record(f"One run, {timing.cells:,} cells", name, timing.versus_baseline)
            comparison = compare(as_plain(old, "plain"), as_plain(new, name))
            for change in comparison.changes:
                record(f"Two runs, {change.new.cells:,} cells", name, change.judgement)
            claims["Two runs, `--fail-over 5%`"][name].append(bool(comparison.slowdowns(0.05)))
    return claims


def false_claims(results):
    comparisons = [compare(old, new) for old, new in pairwise(results)]
    judgements = [change.judgement for each in comparisons for change in each.changes]
    claims = judgements.count("faster") + judgements.count("slower")
    trips = sum(each.trips(0.05) for each in comparisons)
    return f"Told apart: {claims}/{len(judgements)} rows. Gate tripped: {trips}/{len(comparisons)}."


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--kind", choices=[*KINDS, "built-in"], default="python")
    arguments = parser.parse_args()
    results = collect(arguments.folder, arguments.kind, arguments.trials + 1)
    if arguments.kind == "built-in":
        print(false_claims(results))
        return
    claims = tabulate(results)
    print("| Told apart | identical | +5% | +10% | +25% |\n|---|--:|--:|--:|--:|")
    for trial, by_name in sorted(claims.items(), key=lambda item: (item[0][0], len(item[0]))):
        print(f"| {trial} |", " | ".join(f"{sum(c)}/{len(c)}" for c in by_name.values()), "|")


if __name__ == "__main__":
    main()
