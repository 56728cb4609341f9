"""The parts that every report is built of. Their text is raw, and each printer escapes it."""

from dataclasses import dataclass, field
from typing import Literal

from bench import system
from bench.formatting import one_line
from bench.results.schema import SolverResult
from generators import Board


@dataclass(frozen=True)
class Column:
    name: str  # it may hold line breaks
    numeric: bool = False
    whole: bool = False  # text that is never folded
    code: bool = False  # source text, which keeps its indent and is cut short, not folded
    cropped: bool = False  # other text that is cut short
    narrowest: int = 14  # that folding may make it
    drop_order: int = 0  # in a narrow space the highest goes first, and 0 never does

    @property
    def folds(self) -> bool:
        return not (self.numeric or self.whole)


VERDICT = Column("verdict", whole=True)


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    wide: bool = False  # no column may be dropped, so it goes on in a further grid if it must
    needs_title: bool = True  # unless its headings say what it is
    winners: frozenset[tuple[int, int]] = frozenset()  # the cells to stress, by row and column
    totals: int = 0  # how many rows at its end sum up the others


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Literal["plain", "quiet", "strong", "answer", "good", "warning", "bad"] = "plain"


@dataclass(frozen=True)
class Code:
    """Preformatted lines."""

    text: str
    title: str = ""  # for formats that have room for one


@dataclass(frozen=True)
class ShellCommand:
    """A line to paste, which is never wrapped."""

    text: str
    label: str = ""


@dataclass(frozen=True)
class Diff:
    lines: list[tuple[str, str]]  # "-" or "+", and the whole line


@dataclass(frozen=True)
class BoardFigure:
    """A board, drawn with a best route."""

    board: Board
    columns: int = 10
    text: str = ""  # to show beside it, in formats that have room


@dataclass(frozen=True)
class Card:
    """What there is to say of one solver, or of one of its failures."""

    verdict: str
    title: str
    blocks: list["Block"]
    remedy: list["Block"] = field(default_factory=list)  # its repair and its commands


@dataclass(frozen=True)
class Details:
    """What a short report folds away, or leaves out if its format cannot fold."""

    title: str
    blocks: list["Block"]
    is_open: bool


@dataclass(frozen=True)
class Chart:
    """The place for a run's curves and bars, and its list of solvers, on a page."""


Block = Paragraph | Table | Code | ShellCommand | Diff | BoardFigure | Card | Details | Chart


def solver_arguments(solver: SolverResult) -> list[str]:
    """The arguments that name a solver, with --sandbox if naming it would let it out."""
    is_at_risk = solver.confined and solver.site is None and "@" not in solver.name
    return [solver.source or solver.name, *["--sandbox"] * is_at_risk]


def command_line(*words: str) -> str:
    return one_line(" ".join(map(system.quoted, words)))
