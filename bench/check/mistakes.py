"""Recognise a known mistake by its answers."""

import pkgutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module

from bench.results.schema import Match
from bench.runners.findings import AnsweredBoard
from generators import Board
from impls import wrong

_FEWEST_BOARDS, _FEWEST_WRONG = 30, 8  # on fewer, a match could be chance
_MOST_BOARDS = 1000
_MOST_CELLS = 1000
# A near match has the same answer on this share of the boards where either of the two is wrong.
_NEAR = 0.8


@dataclass(frozen=True)
class Mistake:
    name: str
    lesson: str
    match: Match
    solve: Callable[[Board], int]


def match_mistake(answered: Sequence[AnsweredBoard], site: str) -> Mistake | None:
    answered = [each for each in answered if each[0].cells <= _MOST_CELLS][:_MOST_BOARDS]
    if len(answered) < _FEWEST_BOARDS or all(got == right for _, got, right in answered):
        return None
    found = []
    for name in (module.name for module in pkgutil.iter_modules(wrong.__path__)):
        with suppress(Exception):  # a mistake may well raise, and then it is no match
            module = import_module(f"{wrong.__name__}.{name}")
            if getattr(module, "BLOWS_UP", False) or getattr(module, "SITE", site) != site:
                continue
            if match := _match(module.solve, answered):
                lesson = (module.__doc__ or "").partition("\n")[0]
                found.append(Mistake(f"wrong.{name}", lesson, match, module.solve))
    if not found:
        return None
    nearest = max(mistake.match.alike for mistake in found)
    best, *alike = (mistake for mistake in found if mistake.match.alike == nearest)
    others = (f"These boards cannot tell that mistake from {other.name}." for other in alike)
    return Mistake(best.name, " ".join([best.lesson, *others]), best.match, best.solve)


def _match(solve: Callable[[Board], int], answered: Sequence[AnsweredBoard]) -> Match | None:
    wrong_boards = sum(got != right for _, got, right in answered)
    both_wrong = differ = 0
    for board, got, right in sorted(answered, key=lambda each: each[1] == each[2]):
        if solve(board) != got:
            differ += 1
        elif got != right:
            both_wrong += 1
        if differ > wrong_boards * (1 - _NEAR) / _NEAR:
            return None
    if both_wrong < max(_FEWEST_WRONG, _NEAR * (both_wrong + differ)):
        return None
    return Match(alike=len(answered) - differ, compared=len(answered))
