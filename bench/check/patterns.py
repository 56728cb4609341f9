"""What a solver's wrong answers, or the boards that get them, have in common."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bench.boards.traits import TRAITS
from bench.results.schema import Pattern
from bench.runners.findings import AnsweredBoard
from generators import Board, reference
from generators.reference import Roll

_FEWEST = 5  # boards on each side of a pattern
_MOST_BOARDS = 600
_MOST_CELLS = 400
_NEARLY_ALWAYS = 0.9
_CLEAR = 0.75  # the share of a pattern's boards that fail, and of the failures that it covers


def in_answers(answered: Sequence[AnsweredBoard]) -> Pattern | None:
    """Find a constant answer, or a constant offset from the right one."""
    wrong = [(got, right) for _, got, right in answered if got != right]
    if len(wrong) < _FEWEST or len({right for _, right in wrong}) < 3:
        return None
    ((usual, times),) = Counter(got for _, got, _ in answered).most_common(1)
    if times > _NEARLY_ALWAYS * len(answered) and len(wrong) > len(answered) / 2:
        return Pattern(
            kind="constant",
            value=usual,
            wrong_with=sum(got == usual for got, _ in wrong),
            boards_with=times,
            boards_without=len(answered) - times,
        )
    errors = {got - right for got, right in wrong if right > 0}
    if len(errors) == 1 and len(wrong) > _NEARLY_ALWAYS * len(answered):
        return Pattern(
            kind="offset", value=errors.pop(), wrong_with=len(wrong), boards_with=len(answered)
        )
    return None


def in_boards(answered: Sequence[AnsweredBoard]) -> Pattern | None:
    """The trait that best divides the failing boards from the others, if one does so clearly."""
    small = [each for each in answered if each[0].cells <= _MOST_CELLS][:_MOST_BOARDS]
    boards = [(board, reference.route(board), got != right) for board, got, right in small]
    clear = (pattern for pattern in _divisions(boards) if _is_clear(pattern))
    return min(clear, key=lambda p: p.boards_with - p.wrong_with + p.wrong_without, default=None)


def has_pattern(pattern: Pattern | None, board: Board) -> bool:
    """Whether the board has the pattern's trait, if it has one."""
    if pattern is None or pattern.kind not in TRAITS:
        return True
    return TRAITS[pattern.kind].measure(board, reference.route(board)) >= pattern.value


def _divisions(boards: list[tuple[Board, list[Roll], bool]]) -> Iterator[Pattern]:
    failures = sum(failed for _, _, failed in boards)
    for kind, trait in TRAITS.items():
        values = [(trait.measure(board, route), failed) for board, route, failed in boards]
        for least in sorted({value for value, _ in values}):
            inside = [failed for value, failed in values if value >= least]
            yield Pattern(
                kind=kind,
                value=least,
                wrong_with=sum(inside),
                boards_with=len(inside),
                wrong_without=failures - sum(inside),
                boards_without=len(boards) - len(inside),
            )


def _is_clear(pattern: Pattern) -> bool:
    return (
        min(pattern.wrong_with, pattern.boards_without) >= _FEWEST
        and pattern.boards_with <= _NEARLY_ALWAYS * (pattern.boards_with + pattern.boards_without)
        and pattern.wrong_with >= _CLEAR * pattern.boards_with
        and pattern.wrong_with >= _CLEAR * (pattern.wrong_with + pattern.wrong_without)
        and pattern.wrong_without <= (1 - _CLEAR) * pattern.boards_without
    )
