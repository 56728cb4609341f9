"""A result for the terminal, in ASCII but for users' own text."""

import io
import re
import textwrap

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from bench.report import picture, stories, tables
from bench.report.stories import Story
from bench.report.tables import Table
from bench.results.schema import Result
from bench.wording import one_line
from generators import Board

_RULE = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
_NARROWEST_TEXT = 14
_STYLES = {
    **dict.fromkeys(["ok", "faster"], "green"),
    **dict.fromkeys(["slower", "wrong", "crash", "timeout", "memory"], "red"),
    **dict.fromkeys(["undefined-behaviour", "compile-error"], "red"),
    **dict.fromkeys(["inconclusive", "unavailable"], "yellow"),
}


class Screen:
    """Collects output. Everything goes in as `Text`, so nothing is ever read as markup."""

    def __init__(self, width: int = 80, colour: bool = False) -> None:
        self._width, self._buffer = width, io.StringIO()
        self._console = Console(
            file=self._buffer,
            width=width,
            height=25,
            force_terminal=colour,
            color_system="standard" if colour else None,
        )

    def text(self) -> str:
        return re.sub(r" +$", "", self._buffer.getvalue(), flags=re.M).strip("\n") + "\n"

    def verbatim(self, lines: str | Text = "", style: str = "") -> None:
        """Never wrapped: it may be pasted."""
        self._console.print(Text(lines, style) if isinstance(lines, str) else lines, soft_wrap=True)

    def prose(self, words: str, style: str = "") -> None:
        self.verbatim(
            textwrap.fill(words, self._width, break_on_hyphens=False, break_long_words=False), style
        )

    def table(self, table: Table) -> None:
        self.prose(table.title, "bold")
        if table.rows:
            shown = _fitting(table, self._width)
            drawn = RichTable(box=_RULE, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
            for column in (table.columns[at] for at in shown):
                drawn.add_column(
                    Text(column.name),
                    justify="right" if column.numeric else "left",
                    no_wrap=not column.folds,
                    overflow="fold",
                )
            for row in table.rows:
                verdicts = [column is tables.VERDICT for column in table.columns]
                drawn.add_row(
                    *(Text(row[at], _STYLES.get(row[at], "") * verdicts[at]) for at in shown)
                )
            self._console.print(drawn)
            if hidden := [c.name for at, c in enumerate(table.columns) if at not in shown]:
                self.prose(f"No room for: {', '.join(hidden)}.", "dim")
        for note in table.notes:
            self.prose(note, "dim")
        self.verbatim()

    def board(self, board: Board) -> None:
        grid = picture.grid(board)
        if grid and max(map(len, grid)) <= self._width:
            drawn = Text("\n".join(["", *grid, picture.LEGEND.center(70), ""]))
            drawn.highlight_regex(r"\d+\^\d+", "green")
            drawn.highlight_regex(r"\d+v\d+", "red")
            drawn.highlight_regex(r"\[.*?\]", "bold reverse")
            self.verbatim(drawn)
        # Lines break only between rolls.
        rolls = re.sub(r"(?<=\d) (?![+\[])|(?<=[a-z]) (?=\d)", "_", picture.route(board))
        lines = textwrap.fill(f"route: {rolls}", self._width, subsequent_indent=" " * 7)
        self.verbatim(lines.replace("_", " "))

    def story(self, story: Story) -> None:
        self.prose(story.headline, f"bold {_STYLES[story.verdict]}")
        if story.input:
            self.verbatim(textwrap.indent(story.input, "  "))
        if story.outcome:
            self.prose(story.outcome, "bold")
        if story.detail:
            self.verbatim(textwrap.indent(story.detail, "  "))
        if story.board:
            self.board(story.board)
        for remark in story.remarks:
            self.prose(remark)
        if story.replay:
            self.verbatim(f"replay: {story.replay}")
        self.verbatim()


def _fitting(table: Table, width: int) -> list[int]:
    """The columns to show. Names fold, and spare columns go before any figure is cut."""
    needs = []
    for at, column in enumerate(table.columns):
        widest = max(cell_len(cell) for cell in [column.name, *(row[at] for row in table.rows)])
        needs.append(min(widest, _NARROWEST_TEXT) if column.folds else widest)
    shown = list(range(len(needs)))
    while sum(needs[at] + 2 for at in shown) - 2 > width:
        spare = max(shown, key=lambda at: (table.columns[at].spare, at))
        if not table.columns[spare].spare:
            break
        shown.remove(spare)
    return shown


def render(result: Result, width: int = 80, colour: bool = False) -> str:
    screen = Screen(width, colour)
    for solver in stories.worth_telling(result.solvers):
        screen.story(stories.tell(solver))
    if len(result.solvers) > 1:
        if result.kind == "check" or any(s.source or s.failed for s in result.solvers):
            screen.table(tables.summary(result))
        else:
            screen.prose(f"Checked against the reference. {tables.tally(result)}")
            screen.verbatim()
    for table in filter(None, [*tables.rankings(result), tables.startup(result)]):
        screen.table(table)
    if result.timings:
        screen.prose(tables.method(result), "dim")
    elif len(result.solvers) > 1 and any(solver.verdict == "ok" for solver in result.solvers):
        screen.prose("ok means right on every board tried, which is evidence and not proof.", "dim")
    for warning in result.warnings:
        screen.prose(one_line(f"Warning: {warning}"), "yellow")
    if result.interrupted:
        screen.prose("Interrupted: this is what was finished.", "yellow")
    return screen.text()
