"""A default check of a right program, beside the same check by another installation.

python tests/benchmarks/screening.py OTHER_VENV/bin/ladderbench [TRIALS]
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import monotonic

PROGRAMS = Path(__file__).parents[1] / "data/programs"


def seconds(command, program):
    with tempfile.TemporaryDirectory() as folder:
        began = monotonic()
        subprocess.run([*command, "check", program], cwd=folder, check=True, capture_output=True)
        return monotonic() - began


def main(other, trials="3"):
    commands = [sys.executable, "-m", "bench"], [Path(other).absolute()]
    print("| Program | This version | The other | Ratio |\n|---|--:|--:|--:|")
    for name in "right.py", "Right.java", "right.js", "right.cpp":
        pairs = [[seconds(each, PROGRAMS / name) for each in commands] for _ in range(int(trials))]
        new, old = map(statistics.median, zip(*pairs, strict=True))
        print(f"| `{name}` | {new:.1f} s | {old:.1f} s | {old / new:.1f}x |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
