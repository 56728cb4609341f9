"""Boards in files: the user's own cases, and failures saved for next time."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from bench.check.plan import Case, Plan
from bench.errors import InputError
from bench.results import files
from bench.runners.interface import Solver
from generators import BoardError, contest, reference, text
from generators.decoding import decode

FAILURES = Path(".bench", "failures")


def read(path: Path, note: Callable[[str], None]) -> list[Case]:
    """A board file, or a folder's `.in` files, or else its `.txt` files."""
    paths = [path]
    if path.is_dir():
        paths = sorted(path.glob("*.in")) or sorted(path.glob("*.txt"))
        if not paths:
            raise InputError(f"{path}: holds no .in or .txt file")
    cases = [Case(text.read(each, note=note), str(each), "cases") for each in paths]
    for case in cases:
        beside = Path(case.path).with_suffix(".out")
        with suppress(OSError):
            stated, right = decode(beside.read_bytes()).strip(), reference.answer(case.board)
            if stated != str(right):
                note(f"{beside} says {stated[:20]!r}, but the answer is {right}, which is used")
    return cases


def require_contest(cases: list[Case]) -> None:
    for case in cases:
        if rule := contest.broken_rule(case.board):
            raise InputError(
                f"{case.path}: {rule}. A correct program may fail on such a board; "
                "to try it all the same, add --rules open."
            )


def saved_failures(solver: Solver, plan: Plan) -> list[Case]:
    """This solver's earlier failures that fit the plan's sizes and rules."""
    cases = []
    for path in _saved(solver):
        with suppress(BoardError):
            board = text.read(path)
            if board.cells in plan.sizes and (
                plan.rules == "open" or not contest.broken_rule(board, any_size=True)
            ):
                cases.append(Case(board, str(path), "saved failures"))
    return cases


def save_failure(solver: Solver, board: str) -> Path:
    for path in _saved(solver):
        with suppress(OSError):
            if path.read_bytes() == board.encode():
                return path
    names = (f"{_stem(solver)}-{number}.in" for number in count(1))
    return files.create(FAILURES, names, board.encode())


def _saved(solver: Solver) -> Iterator[Path]:
    name = re.compile(rf"{re.escape(_stem(solver))}-\d+\.in")
    with suppress(OSError):
        yield from sorted(path for path in FAILURES.iterdir() if name.fullmatch(path.name))


def _stem(solver: Solver) -> str:
    """A file goes by its stem, which unlike its name does not depend on the company it is in."""
    stem = Path(solver.target).stem if solver.kind in ("file", "program") else solver.name
    return re.sub(r"[^\w.-]+", "_", stem).lstrip(".")[:60] or "solver"
