"""A result as GitHub-flavoured Markdown, for a pull request."""

import re

from bench.report import picture, stories, tables
from bench.report.stories import Story
from bench.report.tables import Table
from bench.results.schema import Result
from bench.wording import one_line

# An underscore inside a word marks nothing up, and solvers' names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])|:(?=/|\w+:)|(?<=www)\.|^[-+=]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;"})


def render(result: Result) -> str:
    blocks = [f"## ladderbench {result.kind}", _table(tables.summary(result))]
    blocks += [_story(stories.tell(solver)) for solver in stories.worth_telling(result.solvers)]
    blocks += map(_table, filter(None, [*tables.rankings(result), tables.startup(result)]))
    blocks += [f"**Warning:** {_text(one_line(warning))}" for warning in result.warnings]
    blocks += ["**Interrupted:** this is what was finished."] * result.interrupted
    blocks += [_text(tables.method(result)), _text(tables.setting(result))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(table: Table) -> str:
    lines = [
        [column.name for column in table.columns],
        ["--:" if column.numeric else "---" for column in table.columns],
        *([cell if cell == "-" else _text(cell) for cell in row] for row in table.rows),
    ]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "\n\n".join([f"### {_text(table.title)}", grid, *map(_text, table.notes)])


def _story(story: Story) -> str:
    blocks = [
        f"### {_text(story.headline)}",
        _code(story.input),
        _text(story.outcome),
        _code(story.detail),
    ]
    if story.board:
        grid = picture.grid(story.board)
        blocks.append(_code("\n".join([*grid, picture.LEGEND] if grid else [])))
        blocks.append(f"Best route: `{picture.route(story.board)}`")
    blocks += [*map(_text, story.remarks), _code(story.replay)]
    return "\n\n".join(filter(None, blocks))


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text).translate(_ENTITIES)


def _code(text: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall(r"`*", text)))
    return f"{fence}text\n{text}\n{fence}" if text else ""
