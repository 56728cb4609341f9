"""Boards among other text: in a comment or docstring, with their answers, or one after another."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

from generators import reference
from generators.board import Board
from generators.reader import TITLE, Reader, Unfinished, plain
from generators.rules import BoardError

_MOST_PARAGRAPHS = 100  # in one board
_BLOCK_MARKS = re.compile(r"/\*+|\*+/|'''|```.*|^ *[*>]+", re.M)
_LINE_MARKS = re.compile(r"^ *(?:#+|//+)", re.M)
_COMMENT = re.compile(r"(?:#|//).*")
_REMARK = re.compile(r"([0-9]+(?: +[0-9]+)+) +((?:[-=<]{2}|=>|->|[(\u2190\u2192]|[^\W\d_]{2}).*)")
_ONE_NUMBER = re.compile(r"-?[0-9]{1,9}")

TextLine = tuple[int, str]  # its number from 0, and its text


def boards(
    text: str, name: str, note: Callable[[str], None] | None, strict_error: BoardError
) -> list[Board]:
    """Every board in a text that the strict reader refused with `strict_error`.

    Words may be skipped, and so may a lone number. Any other number must be part of a board.
    """
    text = plain(text)
    unmarked = _BLOCK_MARKS.sub("", text)
    # Line comments are opened only if there is no board outside them: one may hide a jump.
    for attempt in unmarked, _LINE_MARKS.sub("", unmarked):
        found: list[Board] = []
        skipped: list[str] = []
        try:
            for run in _runs_of_numbers(_COMMENT.sub("", attempt), skipped):
                found.extend(_boards_in(run, name, skipped))
        except BoardError:
            if attempt == text and len(found) < 2:
                raise strict_error from None
            raise
        if found:
            if attempt != text:
                skipped.insert(0, "the comment marks")
            if note and skipped:
                more = f" and {len(skipped) - 3:,} more lines" if len(skipped) > 3 else ""
                note(f"{name}: skipped {', '.join(skipped[:3])}{more}")
            return found
    raise strict_error


def _runs_of_numbers(text: str, skipped: list[str]) -> Iterator[list[TextLine]]:
    """The stretches of lines that have no words between them."""
    run: list[TextLine] = []
    for number, line in enumerate(map(str.strip, text.split("\n"))):
        if remark := _REMARK.fullmatch(line):
            line = remark[1]
            skipped.append(repr(remark[2][:60]))
        if line and TITLE.match(line[:200]) and "\0" not in line:
            yield run
            run = []
            skipped.append(repr(line[:60]))
        else:
            run.append((number, line))
    yield run


def _boards_in(run: list[TextLine], name: str, skipped: list[str]) -> Iterator[Board]:
    """A blank line may end a board, and must do so if another follows."""
    paragraphs = [list(lines) for full, lines in groupby(run, lambda line: bool(line[1])) if full]
    lines: list[TextLine] = []
    parts = 0
    for paragraph in paragraphs:
        if not lines and len(paragraph) == 1 and _ONE_NUMBER.fullmatch(paragraph[0][1]):
            skipped.append(f"the number {paragraph[0][1]}")
            continue
        lines, parts = lines + paragraph, parts + 1
        try:
            board = _board(lines, name, skipped)
        except Unfinished:
            if paragraph is paragraphs[-1] or parts > _MOST_PARAGRAPHS:
                raise
        else:
            yield board
            lines, parts = [], 0


def _board(lines: list[TextLine], name: str, skipped: list[str]) -> Board:
    """A number on the line after a board could be half a jump, unless it is the board's answer."""
    try:
        return _read(lines, name)
    except BoardError as error:
        if isinstance(error, Unfinished) or not _ONE_NUMBER.fullmatch(lines[-1][1]):
            raise
        board = _read(lines[:-1], name) if len(lines) > 1 else None
        if board is None or reference.answer(board) != int(lines[-1][1]):
            raise
        skipped.append(f"the answer {lines[-1][1]}")
        return board


def _read(lines: list[TextLine], name: str) -> Board:
    first, by_number = lines[0][0], dict(lines)
    text = "\n".join(by_number.get(number, "") for number in range(first, lines[-1][0] + 1))
    return Reader(text, name, first + 1).board()
