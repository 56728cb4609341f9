"""How many one-line slips does `check` repair, and is any repair false?

    python tests/benchmarks/repairs.py [FOLDER] [--only WORD]

FOLDER holds right programs and slips.json, whose entries each replace one piece of text in one of
them. The default is tests/data/slips, which was model-written without sight of the repair's edits.
Slips that do not compile, or that the check cannot tell from the right program, are not counted.
A repair that does not restore the program is checked again, on 6,000 boards of an unused seed.
"""

import argparse
import json
import statistics
import tempfile
from collections import Counter
from pathlib import Path
from time import monotonic

from bench import api


def without_spaces(source):
    return "".join(source.split())


def outcome(path, right, wrong):
    path.write_text(wrong)
    (solver,) = api.check(path).solvers
    if not solver.failures:
        return "not counted", solver.verdict
    if (repair := solver.failures[0].repair) is None:
        return "not repaired", solver.verdict
    lines = wrong.split("\n")
    lines[repair.line - 1] = repair.new
    path.write_text(repaired := "\n".join(lines))
    if without_spaces(repaired) == without_spaces(right):
        return "repaired", "as it was"
    holds = api.check(path, boards=6000, seed=12345, no_repair=True).ok
    return "repaired" if holds else "FALSE REPAIR", " ".join(repair.new.split())


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "folder", type=Path, nargs="?", default=Path(__file__).parents[1] / "data/slips"
    )
    parser.add_argument("--only", nargs="*", default=[""])
    options = parser.parse_args()
    counts, waits = Counter(), []
    for number, slip in enumerate(json.loads((options.folder / "slips.json").read_text())):
        name, right = slip["program"], (options.folder / slip["program"]).read_text()
        label = f"#{number:02} {name}"
        if any(word in label for word in options.only):
            began = monotonic()
            with tempfile.TemporaryDirectory() as folder:
                wrong = right.replace(slip["right"], slip["wrong"])
                result, detail = outcome(Path(folder, name), right, wrong)
            counts[result] += 1
            waits.append(monotonic() - began)
            print(f"{label}, {slip['kind']}: {result} ({detail}), {waits[-1]:.0f} s", flush=True)
    print(f"{dict(counts)}; the median slip took {statistics.median(waits):.0f} s")


if __name__ == "__main__":
    main()
