"""How long does `run` take, and how often are its verdicts and intervals right?

    python tests/benchmarks/calibrate.py waits [--other OTHER_VENV/bin/ladderbench]
    python tests/benchmarks/calibrate.py pairs [--kind numba] [--extra 0,3,5] [--gate]
    python tests/benchmarks/calibrate.py twins [--kind numba]
    python tests/benchmarks/calibrate.py saved [--extra 25] [--cells 100]
    python tests/benchmarks/calibrate.py spiky
    python tests/benchmarks/calibrate.py crossing

`waits` times a default run and an edit that doubles the speed, by turns with another installation.
`pairs` races two versions of a solver at 100 cells, one of which does a few percent more work.
`twins` races five copies of a solver against a sixth. Their speed differs by up to 12% with the
hash seed, which forks of one parent share.
`saved` times two versions in separate runs, and compares each run with the next two.
`spiky` races a solver that is 20% quicker on most boards, and 150 times slower on one in 150.
`crossing` times a range of sizes for two solvers that are built to cross at a known size, which
differs in each trial, and for a twin of each.

All take `--trials N`, and `--busy N` to run beside so many busy loops.
"""

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from time import monotonic

from bench import api

# The work is a search of a made-up board, longer by the extra share. The real answer comes from a
# fast solver that costs both sides the same, so the extra time is a little under that share.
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

LUCK = hash(__name__) % 13

def solve(board):
    work(board.cells * (100 + ({extra})) // 100)
    return answer(board)
"""
ANSWER = "from impls.cpp_bfs import solve as answer"
KINDS = {
    "python": {"prelude": ANSWER, "repeats": 2},
    "numba": {"prelude": f"import numba\n{ANSWER}\n@numba.njit(cache=True)", "repeats": 40},
}
SEARCHES = """
from impls.python_bfs import solve as search

def solve(board):
    for _ in range({times}):
        rolls = search(board)
    return rolls
"""
COUNTS = f"""{ANSWER}
from itertools import repeat

def solve(board):
    for _ in repeat(None, {{turns}}):
        pass
    return answer(board)
"""
OURS = (sys.executable, "-m", "bench")
DIFFERENT = ("faster", "slower")


def run(*arguments, program=OURS):
    """The exit status, the wait and the result of one `ladderbench run`."""
    command = [*program, "run", *map(str, arguments), "--json", "last.json"]
    began = monotonic()
    status = subprocess.run(command, capture_output=True).returncode
    return status, monotonic() - began, api.load("last.json")


def write(name, options, extra):
    Path(name).write_text(SOLVER.format(**KINDS[options.kind], extra=extra))
    return name


def rows_of(results):
    return [t for result in results for t in result.timings if t.solver != result.baseline]


def spread(waits):
    return f"{statistics.median(waits):.1f} s ({min(waits):.1f} to {max(waits):.1f})"


def waits(options):
    for name, times in ("old.py", 2), ("new.py", 1):
        Path(name).write_text(SEARCHES.format(times=times))
    programs = [OURS, *filter(None, [options.other])]
    for job, arguments in ("Default run", []), ("Edit", ["new.py", "--baseline", "old.py"]):
        turns = [[run(*arguments, program=p) for p in programs] for _ in range(options.trials)]
        seconds = [[wait for _, wait, _ in each] for each in zip(*turns, strict=True)]
        ratio = statistics.median(seconds[0]) / statistics.median(seconds[-1])
        results = [turn[0][2] for turn in turns]
        rows = [t for result in results for t in result.timings]
        timed = sum(t.boards * t.seconds_per_board for t in rows) / sum(seconds[0])
        changes = [c.judgement for pair in pairwise(results) for c in api.compare(*pair).changes]
        print(
            f"{job}: {' against '.join(map(spread, seconds))}, a ratio of {ratio:.2f}.",
            f"{timed:.0%} was inside a timer.",
            f"A winner had {min(t.boards for t in rows if t.rank == 1):,} boards or more.",
            f"{sum(t.versus_baseline in DIFFERENT for t in rows_of(results))} of",
            f"{len(rows_of(results))} rows had a verdict.",
            f"`compare` told {sum(map(changes.count, DIFFERENT))} of {len(changes)} rows apart.",
            flush=True,
        )


def pairs(options):
    print("| More work | `slower` | `faster` | Gate fails | Undecided | Wait |")
    print("|--:|--:|--:|--:|--:|--:|")
    old = write("old.py", options, 0)
    for extra in map(int, (options.extra or "0,3,5").split(",")):
        arguments = [write("new.py", options, extra), "--baseline", old, "--cells", 100]
        runs = [run(*arguments, *options.gate) for _ in range(options.trials)]
        statuses, seconds, results = zip(*runs, strict=True)
        verdicts = [timing.versus_baseline for timing in rows_of(results)]
        counts = [*map(verdicts.count, ["slower", "faster"]), *map(statuses.count, [1, 125])]
        cells = [f"{extra}%", *(f"{count}/{options.trials}" for count in counts), spread(seconds)]
        print(f"| {' | '.join(cells)} |", flush=True)


def twins(options):
    first, *others = (write(f"twin{number}.py", options, "LUCK") for number in range(6))
    arguments = [*others, "--baseline", first, "--cells", 100]
    rows = rows_of([run(*arguments)[2] for _ in range(options.trials)])
    print(
        f"{sum(t.speedup_low <= 1 <= t.speedup_high for t in rows)} of {len(rows)} intervals held "
        f"the truth, and {sum(t.versus_baseline in DIFFERENT for t in rows)} twins were told apart."
    )


def saved(options):
    results = []
    for extra in [0, options.extra or 25] * options.trials:
        sizes = ["--cells", options.cells] if options.cells else []
        results.append(run(write("mine.py", options, extra), *sizes)[2])
    for step, what in (1, "changed"), (2, "unchanged"):
        comparisons = [api.compare(a, b) for a, b in zip(results, results[step:], strict=False)]
        found = sum(
            any(c.judgement in DIFFERENT for c in each.changes if c.new.solver == "mine")
            for each in comparisons
        )
        print(f"{found} of {len(comparisons)} comparisons told the {what} solver apart.")


def spiky(options):
    Path("old.py").write_text(SEARCHES.format(times=5))
    Path("new.py").write_text(SEARCHES.format(times="4 if hash(board) % 150 else 600"))
    arguments = ["new.py", "--baseline", "old.py", "--cells", 100]
    rows = rows_of([run(*arguments, "--seed", seed)[2] for seed in range(options.trials)])
    print(f"Called faster in {sum(t.versus_baseline == 'faster' for t in rows)} of {len(rows)}.")


def crossing(options):
    print("| Built to cross at | Found | Interval | Twins said to cross | Wait |")
    print("|--:|--:|--:|--:|--:|")
    for trial in range(options.trials):
        truth = round(400 * 75 ** ((trial + 0.5) / options.trials))
        costs = {"rising": "20 * board.cells", "flat": f"{16 * truth} + 4 * board.cells"}
        for name, turns in costs.items():
            for twin in "12":
                Path(f"{name}{twin}.py").write_text(COUNTS.format(turns=turns))
        solvers = ["rising2.py", "flat1.py", "flat2.py", "--baseline", "rising1.py"]
        _, wait, result = run(*solvers, "--cells", "100..100000")
        pairs = {(each.faster_below, each.faster_above): each for each in result.crossovers}
        it = pairs.get(("rising1", "flat1"))
        found = f"{it.cells:,} | {it.cells_low:,} to {it.cells_high:,}" if it else "none | "
        twins = sum(below[:-1] == above[:-1] for below, above in pairs)
        print(f"| {truth:,} | {found} | {twins} | {wait:.0f} s |", flush=True)


def main():
    jobs = {job.__name__: job for job in (waits, pairs, twins, saved, spiky, crossing)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=jobs)
    parser.add_argument("--kind", choices=KINDS, default="python")
    parser.add_argument("--extra")
    parser.add_argument("--cells")
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--busy", type=int, default=0)
    gate = ["--fail-over", "5%", "--undecided-status", "125"]
    parser.add_argument("--gate", action="store_const", const=gate, default=[])
    parser.add_argument("--other", type=lambda path: [Path(path).absolute()])
    parser.add_argument("--folder", help="where to keep the solvers and the saved runs")
    options = parser.parse_args()
    loops = [subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(options.busy)]
    try:
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(options.folder or scratch):
            jobs[options.what](options)
    finally:
        for loop in loops:
            loop.kill()


if __name__ == "__main__":
    main()
