"""How soon does a first verdict come, beside another version's?

    python tests/benchmarks/startup.py OTHER [--only WORD] [--turns N]

OTHER is the `ladderbench` script of another installation. The two take turns at going first, and
the ratio is the median over the turns. For a first command, numba's cache and ours are empty.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

PROGRAMS = Path(__file__).parents[1] / "data/programs"
JOBS = [  # a name, whether the caches are empty, the arguments, and the number of turns
    ("first check, Python", True, ["check", PROGRAMS / "right.py"], 3),
    ("first default run", True, ["run"], 2),
    ("first run --quick", True, ["run", "--quick"], 2),
    ("warm check, Python", False, ["check", PROGRAMS / "right.py"], 7),
    ("warm check, C++", False, ["check", PROGRAMS / "right.cpp"], 5),
    ("warm check, Java", False, ["check", PROGRAMS / "Right.java"], 5),
    ("warm check, JavaScript", False, ["check", PROGRAMS / "right.js"], 7),
    ("warm check, a module", False, ["check", PROGRAMS.parent / "misjudged/programs/steady.py"], 7),
    ("warm check, a folder", False, ["check", PROGRAMS], 3),
    (
        "warm check and repair",
        False,
        ["check", PROGRAMS.parent / "misjudged/harm/switched_off.py"],
        5,
    ),
]


def seconds(command, cache):
    env = {**os.environ, "NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
    with tempfile.TemporaryDirectory() as folder:
        began = perf_counter()
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        return perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("other")
    parser.add_argument("--only", default="")
    parser.add_argument("--turns", type=int, default=1, help="a factor on the number of turns")
    options = parser.parse_args()
    versions = [[sys.executable, "-m", "bench"], [options.other]]
    print("| Command | This version | The other | Times as soon |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as caches:
        for name, is_first, arguments, turns in (job for job in JOBS if options.only in job[0]):
            times = [[], []]
            for turn in range(turns * options.turns + (not is_first)):
                for at, version in list(enumerate(versions))[:: 1 if turn % 2 else -1]:
                    cache = tempfile.mkdtemp(dir=caches) if is_first else f"{caches}/{at}"
                    took = seconds([*version, *arguments], cache)
                    if is_first or turn:
                        times[at].append(took)
            new, old = map(statistics.median, times)
            ratio = statistics.median(theirs / ours for ours, theirs in zip(*times, strict=True))
            print(f"| {name} | {new:.2f} s | {old:.2f} s | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
