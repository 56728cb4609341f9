"""A result for the terminal: the answer, or with `full` everything behind it too."""

from collections.abc import Iterable

from bench.formatting import one_line
from bench.report import answer, failures, profiles, rankings, summary, verdicts, warnings
from bench.report.blocks import Block
from bench.report.formats.terminal import TerminalWriter
from bench.results.schema import Result

_MOST_BOARDS_DRAWN = 3


def render(
    result: Result, width: int = 80, colour: bool = False, *, full: bool = True, footer: str = ""
) -> str:
    """The `footer` is the last line but for a gate's verdict."""
    screen = TerminalWriter(width, colour)
    if result.study:
        for block in profiles.blocks(result, full=full):
            screen.block(block, titled=False)
    elif result.kind == "check" and len(result.solvers) > 1:
        _verdicts(screen, result)
    elif result.kind == "run" and (sentence := answer.sentence(result)):
        screen.prose(sentence, "bold")
        screen.gap()
    told = failures.stories(result, full=full)
    for story in told:
        screen.story(story, drawn=full or len(told) <= _MOST_BOARDS_DRAWN)
        screen.repair_and_replay(story)
    if result.kind == "run":
        _times(screen, result, full)
    _ending(screen, result, full, footer)
    return screen.text()


def opening(result: Result, width: int, colour: bool) -> str:
    """A lone solver's first counterexample, while a repair is still being looked for."""
    screen = TerminalWriter(width, colour)
    screen.story(failures.stories(result)[0])
    return screen.text()


def closing(result: Result, width: int, colour: bool, *, full: bool, footer: str) -> str:
    """What follows the `opening`."""
    screen = TerminalWriter(width, colour)
    for at, story in enumerate(failures.stories(result)):
        if at:
            screen.story(story)
        screen.repair_and_replay(story)
    _ending(screen, result, full, footer)
    return screen.text()


def render_blocks(blocks: Iterable[Block], width: int, colour: bool) -> str:
    screen = TerminalWriter(width, colour)
    for block in blocks:
        screen.block(block)
    return screen.text()


def _verdicts(screen: TerminalWriter, result: Result) -> None:
    screen.table(verdicts.verdicts(result), more=verdicts.coverage(result))


def _times(screen: TerminalWriter, result: Result, full: bool) -> None:
    if overview := summary.summary(result):
        screen.table(overview, titled=False)
    if not full:
        for remark in answer.remarks(result):
            screen.prose(one_line(remark))
        return
    if len(result.solvers) > 1:
        _verdicts(screen, result)
    for table in filter(None, [*rankings.rankings(result), rankings.startup(result)]):
        screen.table(table)
    for text in filter(None, [*rankings.builds(result), rankings.method(result)]):
        screen.prose(text, "dim")


def _ending(screen: TerminalWriter, result: Result, full: bool, footer: str) -> None:
    is_in_doubt = any(timing.versus_baseline == "inconclusive" for timing in result.timings)
    for warning in warnings.warnings(result, noise=full or is_in_doubt):
        screen.block(warning)
    for line in footer.splitlines():
        screen.prose(line, "dim")
    for paragraph in warnings.gate(result):
        screen.block(paragraph)
