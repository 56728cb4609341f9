"""Recognise a known mistake by its answers."""

import pkgutil
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from generators import Board
from impls import wrong

_FEWEST_BOARDS = 30  # on fewer, a match could be chance
_MOST_CELLS = 1000


def known_mistake(answered: Sequence[tuple[Board, int]]) -> tuple[str, str] | None:
    """The name and lesson of a mistake that gives these very answers on every board."""
    if len(answered) < _FEWEST_BOARDS or any(board.cells > _MOST_CELLS for board, _ in answered):
        return None
    matches = []
    for found in pkgutil.iter_modules(wrong.__path__):
        with suppress(Exception):  # a mistake may well raise, and then it is no match
            mistake = import_module(f"{wrong.__name__}.{found.name}")
            if not getattr(mistake, "BLOWS_UP", False) and all(
                mistake.solve(board) == got for board, got in answered
            ):
                matches.append((f"wrong.{found.name}", (mistake.__doc__ or "").partition("\n")[0]))
    if not matches:
        return None
    (name, lesson), *alike = matches  # some mistakes always answer alike, so give every lesson
    return name, " ".join([lesson, *(f"So does {other}. {more}" for other, more in alike)])
