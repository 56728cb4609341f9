"""What checking, shrinking and timing know of a solver, whatever its kind."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np

from bench.results.schema import Mode, Verdict
from generators import Batch, Board
from generators.rules import Numbers

OVER_A_LIMIT = ("timeout", "memory")
MOST_TOGETHER = 10  # boards that one process gets in the mode `together`


@dataclass(frozen=True)
class Limits:
    """What one board may take. A limit that the user did not set grows with a large board."""

    time: float | None = None  # seconds
    memory: int | None = None  # MB
    threads: int = 1
    margin: float = 1  # a factor on the time, and if above 1 on the memory too

    def seconds(self, cells: int) -> float:
        return self.margin * (self.time or max(1, cells / 200_000))

    def megabytes(self, cells: int) -> int:
        return round(max(1, self.margin) * (self.memory or max(512, cells // 4000)))

    def scaled(self, margin: float) -> Self:
        return replace(self, margin=margin)


@dataclass(frozen=True)
class Fault:
    """What went wrong on board number `at` of a batch."""

    verdict: Verdict
    detail: str = ""
    got: int | str | None = None
    at: int = 0
    outside_cause: bool = False  # something else may have killed it
    cause: str = ""  # in a word or two
    line: int | None = None  # in the solver's source

    @property
    def may_be_innocent(self) -> bool:
        """A busy machine can do this to a sound solver."""
        return self.verdict in OVER_A_LIMIT or self.outside_cause


@dataclass(frozen=True)
class Outcome:
    """The answers to a batch. After a fault, there may be only some of the first."""

    answers: Numbers = field(default_factory=lambda: np.empty(0, np.int64))
    fault: Fault | None = None
    seconds: float = 0
    peak_bytes: int | None = None
    earlier: Sequence[Batch] = ()  # what the same process answered before


@dataclass(frozen=True)
class Startup:
    seconds: float | None = None
    bytes: int | None = None


class CannotRun(Exception):
    """The solver does not compile, does not load, or lacks a tool."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.fault = fault


def unavailable(why: str) -> CannotRun:
    return CannotRun(Fault("unavailable", why))


# Answers one board within so many seconds, cheaply. It may differ from a real run.
Trial = Callable[[Board, float], int | Fault]


class Runner(Protocol):
    """One solver, for one thread at a time. After `stop`, the next use gets a fresh process."""

    limits: Limits
    modes: tuple[Mode, ...]  # the first is the solver's usual one
    max_cells: int | None

    def answer(self, batch: Batch, mode: Mode) -> Outcome:
        """Answer under the limits for each board, stopping at the first fault."""

    def screen(self) -> Trial | None:
        """A much cheaper way to the usual mode's answers, if there is one."""

    def stop_screening(self) -> None:
        """The screen has differed from a real run, so no twin may use it again."""

    def variants(self, sources: Sequence[str], mode: Mode) -> list[Trial | None]:
        """A trial of each of these edits of the source, or None for one that does not build."""

    def machine_trouble(self, fault: Fault) -> str | None:
        """Run a known-good control. If the machine could be to blame for the fault, say why."""

    def remarks(self, board: Board) -> list[str]:
        """What the solver's judge might object to. `board` is one that it answers rightly."""

    def start_timing(self, warm_up: Batch, cores: Set[int]) -> Startup:
        """Start a fresh process on these cores. Raises CannotRun if it or its warm-up fails."""

    def time(self, batch: Batch, mode: Mode, seconds: float, *, weigh: bool = False) -> Outcome:
        """Answer within so many `seconds` beyond one board's limit. `weigh` finds peak memory."""

    def twin(self, limits: Limits | None = None) -> "Runner":
        """Another runner of the same build."""

    def stop(self) -> None: ...
