"""The one report of a result, as blocks. Every format prints these."""

from collections.abc import Iterator
from dataclasses import replace

from bench.report import answer, caveats, failures, profiles, rankings, summary, verdicts, warnings
from bench.report.blocks import Block, Card, Chart, Details, Paragraph
from bench.results.schema import Result


def build_report(
    result: Result, *, full: bool = True, for_terminal: bool = False, footer: str = ""
) -> list[Block]:
    """List a report's blocks. Without `full`, those are only the answer and its caveats."""
    cards = failures.cards(result, full=full)
    times, details = list(_times(result, full)), list(_details(result, full))
    cautions = list(warnings.job_warnings(result))
    gate = list(warnings.gate_paragraphs(result))
    # A terminal is read from the bottom, so it ends with the gate. A page is read from the top.
    if for_terminal:
        hints = [Paragraph(line, "quiet") for line in footer.splitlines()]
        return [*_answer(result, full), *cards, *times, *details, *cautions, *hints, *gate]
    return [*_answer(result, full), *times, *gate, *cautions, Chart(), *cards, *details]


def first_counterexample(result: Result) -> Card:
    """How the report of one failed solver begins, to be shown while a repair is looked for."""
    return replace(failures.cards(result, full=False)[0], remedy=[])


def _answer(result: Result, full: bool) -> Iterator[Block]:
    if result.study:
        yield from profiles.study_blocks(result, full=full)
    elif result.kind == "check" and len(result.solvers) > 1:
        yield verdicts.verdict_table(result)
    elif result.kind == "run" and (sentence := answer.headline(result)):
        yield Paragraph(sentence, "answer")


def _times(result: Result, full: bool) -> Iterator[Block]:
    if table := summary.summary_table(result):
        yield table
    if result.kind == "run":
        yield from map(Paragraph, [*caveats.start_up(result), *caveats.untimed(result)])
        yield from map(Paragraph, [] if full else caveats.of_the_table(result))


def _details(result: Result, full: bool) -> Iterator[Block]:
    if result.kind != "run":
        if full and len(result.solvers) > 1:  # a lone solver's card names its compiler
            yield from (Paragraph(note, "quiet") for note in rankings.builds(result))
        return
    blocks: list[Block] = [verdicts.verdict_table(result)] if len(result.solvers) > 1 else []
    blocks += filter(None, [*rankings.ranking_tables(result), rankings.startup_table(result)])
    notes = filter(None, [*rankings.builds(result), rankings.method(result)])
    blocks += [Paragraph(note, "quiet") for note in notes]
    yield Details("Each workload", blocks, is_open=full)
