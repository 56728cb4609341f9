"""Turn a table's rounds into ranked timings."""

import math
import statistics
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from bench.results.schema import Samples, Timing
from bench.stats.ranks import ranks
from bench.stats.ratio import sampled_boards, speedup
from bench.timing.table import Table


def timings(table: Table, startup_seconds: Mapping[str, float]) -> Iterator[Timing]:
    """A time is the total over the boards, so a speed-up is exactly the ratio of two times."""
    samples, workload = table.samples(), table.workload
    baseline = next((row for row in samples if row.is_baseline), None)
    listed = [row for row in samples if not table.stands_in(row)]
    places = ranks([samples[row] for row in listed], samples[baseline] if baseline else None)
    for row, rank in zip(listed, places, strict=True):
        timing = Timing(
            solver=row.solver,
            mode=workload.mode,
            family=workload.family,
            cells=workload.cells,
            seconds_per_board=_seconds_per_board(samples[row]),
            boards=sampled_boards(samples[row]) or len(workload.cases),
            rank=rank,
            peak_bytes=table.peak_bytes.get(row),
            samples=samples[row],
        )
        if baseline:
            extra = startup_seconds.get(row.solver, 0) - startup_seconds.get(baseline.solver, 0)
            timing = _against_baseline(timing, samples[row], samples[baseline], extra)
        yield timing


def _against_baseline(
    timing: Timing, samples: Samples, baseline: Samples, extra_startup: float
) -> Timing:
    ratio, baseline_seconds = speedup(samples, baseline), _seconds_per_board(baseline)
    is_baseline = samples is baseline
    low, high = (1.0, 1.0) if is_baseline else ratio.interval()
    judgement = "same" if is_baseline else ratio.judge(boards=sampled_boards(samples))
    repaid_after = None
    if judgement == "faster" and timing.mode != "program":
        repaid_after = max(
            0, math.ceil(extra_startup / (baseline_seconds - timing.seconds_per_board))
        )
    return replace(
        timing,
        baseline_seconds_per_board=baseline_seconds,
        speedup=ratio.value,
        speedup_low=low,
        speedup_high=high,
        versus_baseline=judgement,
        too_few_boards=judgement != "faster" and ratio.judge() == "faster",
        repaid_after=repaid_after,
    )


def _seconds_per_board(samples: Samples) -> float:
    return statistics.fmean(seconds for (seconds,) in samples.seconds)
