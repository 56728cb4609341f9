"""A result for the terminal. Its opening can be shown while repairs are still being looked for."""

from collections.abc import Iterable

from bench.report import endings, rankings, stories, summary, verdicts
from bench.report.blocks import Block
from bench.report.screen import Screen
from bench.results.schema import Result
from bench.wording import one_line


def render(result: Result, width: int = 80, colour: bool = False) -> str:
    screen = Screen(width, colour)
    for story in stories.stories(result):
        screen.story(story)
        if story.repair:
            screen.repair(story)
        screen.replay(story)
    _tables(screen, result)
    return screen.text()


def opening(result: Result, width: int, colour: bool) -> str:
    """The counterexamples. A lone one's replay waits, so that its repair can come first."""
    screen, told = Screen(width, colour), stories.stories(result)
    for story in told:
        screen.story(story)
        if len(told) > 1:
            screen.replay(story)
    return screen.text() + ("\n" if len(told) > 1 else "")


def closing(result: Result, width: int, colour: bool) -> str:
    screen, told = Screen(width, colour), stories.stories(result)
    for story in told:
        if story.repair:
            screen.repair(story)
        if len(told) == 1:
            screen.replay(story)
        elif story.repair:
            screen.verbatim()
    _tables(screen, result)
    return screen.text()


def render_blocks(blocks: Iterable[Block], width: int, colour: bool) -> str:
    screen = Screen(width, colour)
    for block in blocks:
        screen.block(block)
    return screen.text()


def _tables(screen: Screen, result: Result) -> None:
    if len(result.solvers) > 1:
        if result.kind == "check" or any(s.form != "built-in" or s.failed for s in result.solvers):
            screen.table(verdicts.verdicts(result))
        else:
            screen.prose(f"Checked against the reference. {verdicts.tally(result)}")
        if covered := verdicts.coverage(result):
            screen.prose(one_line(covered), "dim")
    for table in filter(None, [*rankings.rankings(result), rankings.startup(result)]):
        screen.table(table)
    if method := rankings.method(result):
        screen.prose(method, "dim")
    for warning in endings.warnings(result):
        screen.block(warning)
    if overview := summary.summary(result):
        screen.verbatim()
        screen.wide_table(overview)
    for at, paragraph in enumerate(endings.gate(result)):
        if not at:
            screen.verbatim()
        screen.block(paragraph)
