"""What checking, shrinking and timing know of a solver, whatever its kind."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from bench.results.schema import Mode, Verdict
from bench.solvers.solver import Solver
from generators import Batch, Board
from generators.rules import Numbers
from generators.sites import site_named

OVER_A_LIMIT = ("timeout", "memory")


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
        """Whether a busy machine could have caused this in a correct solver."""
        return self.verdict in OVER_A_LIMIT or self.outside_cause


@dataclass(frozen=True)
class BatchResult:
    """The answers to a batch. After a fault, there may be only some of the first."""

    answers: Numbers = field(default_factory=lambda: np.empty(0, np.int64))
    fault: Fault | None = None
    seconds: float = 0
    seconds_outside: float = 0  # the least that its worker spent on it, as seen by the harness
    peak_bytes: int | None = None
    earlier: Sequence[Batch] = ()  # what the same process answered before
    screened: int = 0  # how many of the boards a warm process answered


@dataclass(frozen=True)
class Startup:
    """What it costs to load a solver and make its first call."""

    seconds: float | None = None
    bytes: int | None = None
    overhead_seconds: float | None = None  # of each call of a compiled function


@dataclass(frozen=True)
class Remark:
    """A fact about a solver that is no fault. `report/remarks.py` has a sentence for each kind."""

    kind: str
    value: object = ""
    cause: str = ""


class CannotRun(Exception):
    """The solver does not compile, does not load, or lacks a tool."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.detail)
        self.fault = fault


def unavailable(why: str) -> CannotRun:
    return CannotRun(Fault("unavailable", why))


class Runner(Protocol):
    """Runs one solver in one mode, for one thread at a time."""

    limits: Limits

    @property
    def cost(self) -> int:
        """A fixed estimate of a board's time, as a multiple of the cheapest mode's."""

    def answer(self, batch: Batch) -> BatchResult:
        """Answer under the limits for each board, stopping at the first fault."""

    def fresh(self, limits: Limits | None = None) -> "Runner":
        """Another runner of the same mode, with processes of its own."""

    def stop(self) -> None:
        """End its processes. The next use starts new ones."""


# Answers one board within so many seconds, cheaply. It may differ from a real run.
VariantRun = Callable[[Board, float], int | Fault]


class VariantBuilder(Protocol):
    """Builds the solver from other sources, such as edited or instrumented ones."""

    def build(self, sources: Sequence[str]) -> list[VariantRun | None]:
        """Build each source. None stands for one that does not compile."""

    def stop(self) -> None: ...


class Stopwatch(Protocol):
    """Times one solver's samples, in a process that `start` replaces."""

    def start(self, warm_up: Batch, cores: Set[int], group: int) -> Startup:
        """Start a fresh process on these cores. Raises CannotRun if it or its warm-up fails.

        Processes of one group may be forks of one parent. Two groups are independent.
        """

    def time(self, batch: Batch, mode: Mode, seconds: float, *, weigh: bool = False) -> BatchResult:
        """Answer within so many `seconds` beyond one board's limit. `weigh` finds peak memory."""

    def time_last(self, batch: Batch) -> BatchResult:
        """Answer the boards in turn, and time only the last. The others are its run-up."""

    def stop(self) -> None: ...


class LoadedSolver(Protocol):
    """A solver that has been compiled or imported."""

    solver: Solver
    limits: Limits
    in_process: bool  # as against a program, which is slow to start and reads its site's boards
    uses_numba: bool
    max_cells: int | None
    compiler: str  # its version and flags, if the user can choose them

    @property
    def runners(self) -> Mapping[Mode, Runner]:
        """A runner for each mode that the solver has. The first is its usual mode."""

    @property
    def started_a_process(self) -> bool:
        """Whether it was seen to start one, which may have read more than `files_read` gives."""

    def quick_runner(self, fresh_boards: int) -> Runner:
        """The cheapest runner that gives the usual mode's verdicts, after so many real runs."""

    def variant_builder(self, mode: Mode, counts: Path | None = None) -> VariantBuilder:
        """Return a builder. With `counts`, its variants write their counts into that file."""

    def edited(self, source: str) -> Solver:
        """The solver with this source in place of its own."""

    def folder(self) -> Path:
        """A new scratch folder that its variants can write to."""

    def stopwatch(self) -> Stopwatch: ...

    def machine_trouble(self, fault: Fault) -> str | None:
        """Run a known-good control. If the machine could be to blame for the fault, say why."""

    def refusal(self, failed: Board, passed: Board | None) -> Fault | None:
        """Return `unavailable` if the sandbox refuses it something only on `failed`."""

    def remarks(self, board: Board) -> Iterable[Remark]:
        """What a pass does not cover. `board` is one that the solver answers rightly."""

    def files_read(self) -> set[Path]:
        """The files that it was seen to read so far, or that its compiler read."""

    def withheld(self) -> list[str]:
        """The user's files and variables that it asked for, and had to do without."""

    def stop(self) -> None:
        """Stop all of `runners`."""


def usual_mode(loaded: LoadedSolver) -> Mode:
    return next(iter(loaded.runners))


def require_size(loaded: LoadedSolver, cells: int) -> None:
    """Raise CannotRun unless the solver takes boards of this size."""
    if cells > (loaded.max_cells or cells):
        raise unavailable(f"its MAX_CELLS is {loaded.max_cells:,}")
    if not (site := site_named(loaded.solver.site)).has_size(cells):
        raise unavailable(f"{site.title} has no boards of {cells:,} cells")


def answer_each(batch: Batch, answer: Callable[[Board], int | Fault]) -> BatchResult:
    answers: list[int] = []
    for board in batch:
        if isinstance(got := answer(board), Fault):
            return BatchResult(np.array(answers, np.int64), replace(got, at=len(answers)))
        answers.append(got)
    return BatchResult(np.array(answers, np.int64))
