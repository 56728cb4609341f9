"""A result as JSON that `pytest-benchmark compare` loads. Its rounds are ours, as measured."""

import json

import numpy as np

from bench.formatting import one_line
from bench.results.schema import Result, Timing


def render(result: Result) -> str:
    document = {
        "machine_info": {**result.machine, "python_version": result.versions.get("python")},
        "commit_info": {},
        "datetime": result.created,
        "benchmarks": [_benchmark(timing) for timing in result.timings],
    }
    return json.dumps(document, indent=2) + "\n"


def _benchmark(timing: Timing) -> dict[str, object]:
    times, iterations = np.array([timing.seconds_per_board]), 1
    if timing.samples:
        times, iterations = np.ravel(timing.samples.seconds), timing.samples.boards[0]
    q1, median, q3 = np.quantile(times, [0.25, 0.5, 0.75])
    deviation = times.std(ddof=1) if len(times) > 1 else 0.0
    far = int((abs(times - times.mean()) > deviation).sum())
    inside = times[(times >= q1 - 1.5 * (q3 - q1)) & (times <= q3 + 1.5 * (q3 - q1))]
    fenced = len(times) - len(inside)
    group = one_line(f"{timing.mode}-{timing.family}-{timing.cells}")
    name = f"{one_line(timing.solver)}[{group}]"
    return {
        "group": group,
        "name": name,
        "fullname": f"ladderbench::{name}",
        "param": group,
        "params": {
            "solver": timing.solver,
            "mode": timing.mode,
            "family": timing.family,
            "cells": timing.cells,
        },
        "extra_info": {},
        "stats": {
            "min": times.min(),
            "max": times.max(),
            "mean": times.mean(),
            "stddev": deviation,
            "median": median,
            "q1": q1,
            "q3": q3,
            "iqr": q3 - q1,
            "ld15iqr": inside.min(),
            "hd15iqr": inside.max(),
            "iqr_outliers": fenced,
            "stddev_outliers": far,
            "total": times.sum(),
            "outliers": f"{far};{fenced}",
            "ops": 1 / times.mean(),
            "rounds": len(times),
            "iterations": iterations,
        },
    }
