"""A result as GitHub-flavoured Markdown, for a pull request."""

import re

from bench.report import answer, failures, profiles, rankings, summary, verdicts, warnings
from bench.report.blocks import Block, Column, Table, is_a_winner
from bench.report.failures import Story
from bench.report.formats import board_text
from bench.results.schema import Result

# An underscore inside a word marks nothing up, and solvers' names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])|:(?=/|\w+:)|(?<=www)\.|^[-+=]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;"})


def render(result: Result) -> str:
    blocks = [f"## ladderbench {result.study or result.kind}"]
    blocks.append(_text(answer.sentence(result)) if result.kind == "run" else "")
    blocks += map(_block, profiles.blocks(result))
    blocks += map(_table, filter(None, [summary.summary(result)]))
    blocks += [
        f"**{_text(each.text)}**" for each in [*warnings.gate(result), *warnings.warnings(result)]
    ]
    blocks += [_table(verdicts.verdicts(result)), *map(_story, failures.stories(result))]
    blocks += map(_table, filter(None, [*rankings.rankings(result), rankings.startup(result)]))
    blocks += map(_text, rankings.builds(result))
    blocks += [_text(rankings.method(result)), _text(rankings.setting(result))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Table):
        return _table(block)
    return _code(block.text) if block.tone in ("command", "board") else _text(block.text)


def _table(table: Table) -> str:
    lines = [
        [_text(column.name.replace("\n", " ")) for column in table.columns],
        ["--:" if column.numeric else "---" for column in table.columns],
        *(list(map(_cell, table.columns, row)) for row in table.rows),
    ]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "\n\n".join([f"### {_text(table.title)}", grid, *map(_text, table.notes)])


def _cell(column: Column, cell: str) -> str:
    text = cell if cell == "-" else "<br>".join(map(_text, cell.split("\n")))
    return f"**{text}**" if is_a_winner(column, cell) else text


def _story(story: Story) -> str:
    blocks = [
        f"### {_text(story.headline)}",
        _code(story.input),
        _text(story.outcome),
        _code(story.detail),
    ]
    if story.board:
        grid = board_text.grid(story.board, story.columns)
        blocks.append(_code("\n".join([*grid, board_text.LEGEND] if grid else [])))
        blocks.append(f"Best route: `{board_text.route(story.board)}`")
    blocks += [*map(_text, story.remarks), _text(story.repair_claim)]
    blocks += [_code("\n".join(line for _, line in story.repair)), _code(story.apply)]
    return "\n\n".join(filter(None, [*blocks, _code(story.replay)]))


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text).translate(_ENTITIES)


def _code(text: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall(r"`*", text)))
    return f"{fence}text\n{text}\n{fence}" if text else ""
