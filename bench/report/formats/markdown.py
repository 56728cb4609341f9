"""A result as GitHub-flavoured Markdown, for a pull request."""

import re
from collections.abc import Iterable

from bench.formatting import one_line, printable
from bench.report.blocks import (
    Block,
    BoardFigure,
    Card,
    Code,
    Details,
    Diff,
    Paragraph,
    ShellCommand,
    Table,
)
from bench.report.document import build_report
from bench.report.formats import board_drawing
from bench.report.rankings import setting
from bench.results.schema import Result

# An underscore inside a word marks nothing up, and solvers' names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$#!]|(?<![^\W_])_|_(?![^\W_])|:(?=/|\w+:)|(?<=www)\.|^[-+=]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;"})


def render(result: Result) -> str:
    title = f"## ladderbench {result.study or result.kind}"
    return _blocks([*build_report(result), Paragraph(setting(result))], title) + "\n"


def _blocks(blocks: Iterable[Block], title: str = "") -> str:
    return "\n\n".join(filter(None, [title, *map(_block, blocks)]))


def _block(block: Block) -> str:
    match block:
        case Paragraph(text, tone):
            return f"**{_text(text)}**" if tone in ("good", "warning", "bad") else _text(text)
        case Table():
            return _table(block)
        case Code(text) | ShellCommand(text):
            return _code(text)
        case Diff(lines):
            return _code("\n".join(line for _, line in lines))
        case BoardFigure(board, columns, text):
            grid = board_drawing.text_grid(board, columns)
            drawn = _code("\n".join([*grid, board_drawing.LEGEND] if grid else []))
            route = f"Best route: `{board_drawing.route_text(board)}`"
            return "\n\n".join(filter(None, [_code(text), drawn, route]))
        case Card(_, title, blocks, remedy):
            return _blocks([*blocks, *remedy], f"### {_text(title)}")
        case Details(_, blocks):
            return _blocks(blocks)
    return ""


def _table(table: Table) -> str:
    lines = [
        [_text(" ".join(column.name.split())) for column in table.columns],
        ["--:" if column.numeric else "---" for column in table.columns],
        *(
            [_cell(cell, (place, at) in table.winners) for at, cell in enumerate(row)]
            for place, row in enumerate(table.rows)
        ),
    ]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "\n\n".join([f"### {_text(table.title)}", grid, *map(_text, table.notes)])


def _cell(cell: str, is_a_winner: bool) -> str:
    text = cell if cell == "-" else "<br>".join(map(_text, cell.split("\n")))
    return f"**{text}**" if is_a_winner else text


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text)).translate(_ENTITIES)


def _code(text: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall(r"`*", text)))
    return f"{fence}text\n{printable(text)}\n{fence}" if text else ""
