"""What checking, shrinking and timing know of a solver, whatever its kind."""

from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, Self

import numpy as np

from bench.results.schema import Mode, Verdict
from generators import Batch
from generators.rules import Numbers

OVER_A_LIMIT = ("timeout", "memory")


@dataclass(frozen=True)
class Solver:
    """A solver that has been found but not yet run."""

    name: str
    kind: Literal["built-in", "plug-in", "file", "program", "command"]
    target: str  # an import name, a path or a command line
    taken_as: str
    function: str | None = None  # in place of `solve` and `solve_batch`
    source: str = ""  # how the user wrote a file or a command
    named: bool = True  # as against being one of "all"

    @property
    def is_program(self) -> bool:
        return self.kind in ("program", "command")


@dataclass(frozen=True)
class Limits:
    """What one board may take. A limit that the user did not set grows with a large board."""

    time: float | None = None  # seconds
    memory: int | None = None  # MB
    threads: int = 1
    margin: float = 1

    def seconds(self, cells: int) -> float:
        return self.margin * (self.time or max(1, cells / 200_000))

    def megabytes(self, cells: int) -> int:
        return round(self.margin * (self.memory or max(512, cells // 4000)))

    def widened(self, margin: float) -> Self:
        return replace(self, margin=margin)


@dataclass(frozen=True)
class Fault:
    """What went wrong on board number `at` of a batch."""

    verdict: Verdict
    detail: str = ""
    got: int | str | None = None
    at: int = 0
    outside_cause: bool = False  # something else may have killed it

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


@dataclass(frozen=True)
class Startup:
    seconds: float | None = None
    bytes: int | None = None


class CannotRun(Exception):
    """The solver does not compile, does not load, or lacks a tool."""

    def __init__(self, verdict: Verdict, detail: str) -> None:
        super().__init__(detail)
        self.fault = Fault(verdict, detail)


class Runner(Protocol):
    """One solver, for one thread at a time. After `stop`, the next use gets a fresh process."""

    limits: Limits
    modes: tuple[Mode, ...]
    max_cells: int | None

    def answer(self, batch: Batch, mode: Mode) -> Outcome:
        """Answer under the limits for each board, stopping at the first fault."""

    def start_timing(self, rehearsal: Batch, core: int | None) -> Startup:
        """Start a fresh process. It may use `rehearsal` to warm up before each sample."""

    def time(self, batch: Batch, mode: Mode, seconds: float, *, weigh: bool = False) -> Outcome:
        """Answer within so many `seconds` beyond one board's limit. `weigh` finds peak memory."""

    def twin(self, limits: Limits | None = None) -> "Runner":
        """Another runner of the same build."""

    def stop(self) -> None: ...
