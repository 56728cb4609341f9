"""What every format says of a job as a whole: its warnings, an early end, and its gate."""

from collections.abc import Iterator

from bench.formatting import list_first
from bench.report.blocks import Paragraph
from bench.report.gates import gate_verdict
from bench.results.schema import Result
from bench.stats.gate import against_baseline

_MODES = (
    "--mode batch needs a solve_batch and several boards, --mode call a module, and --mode program "
    "a whole program."
)


def job_warnings(result: Result) -> Iterator[Paragraph]:
    for warning in result.warnings:
        yield Paragraph(f"Warning: {warning}", "warning")
    if result.stopped_by:
        yield Paragraph(
            f"Interrupted: this is what was finished. The cause: {result.stopped_by}",
            "warning",
        )
    elif result.interrupted:
        yield Paragraph("Interrupted: this is what was finished.", "warning")
    yield from (Paragraph(note, "warning") for note in result.notes)
    for solver in result.solvers:
        if solver.read_from_today:
            read = f"{solver.name} reads {list_first(solver.read_from_today, 3)} where it is today"
            yield Paragraph(f"Warning: {read}, and that may have changed since.", "bad")
        if solver.withheld and not any(each.same_as_baseline for each in result.solvers):
            kept = f"The sandbox kept {list_first(solver.withheld, 3)} from {solver.name}"
            told = (
                f"Warning: {kept}, so it may not run as it did. If you trust it, add --no-sandbox."
            )
            yield Paragraph(told, "bad")
    yield from (Paragraph(gap, "bad") for gap in gaps(result))
    if result.absent_baseline and result.fail_over is None:
        absent = f"There is no {result.absent_baseline}, so the baseline is {result.baseline}."
        yield Paragraph(absent, "warning")


def gaps(result: Result) -> Iterator[str]:
    """How a job that ran to its end did not do what was asked. Its status is then not 0."""
    if result.interrupted or any(solver.failed for solver in result.solvers):
        return
    own = [s for s in result.solvers if s.name != result.baseline] or result.solvers
    timed = {timing.solver for timing in result.timings}
    if all(solver.verdict == "unavailable" for solver in own):
        yield "Nothing could be judged."
    elif result.kind == "run" and not any(s.name in timed or s.same_as_baseline for s in own):
        told = "Nothing but the baseline was timed." if timed else "Nothing was timed."
        yield told if result.left_out else f"{told} {_MODES}"
    for solver in result.solvers:
        if solver.untried_cases and not solver.optional:
            yield f"{solver.name} was not judged on all of your cases."
    if any(not each.optional for each in result.skipped):
        yield "Not every solution was judged."


def gate_paragraphs(result: Result) -> Iterator[Paragraph]:
    if result.fail_over is not None:
        yield from gate_verdict(against_baseline(result, result.fail_over))
