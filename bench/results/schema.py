"""Result format 1. Every table, export and comparison is a function of one `Result`.

A field may be added if it has a default. Any other change needs a new FORMAT and a migration.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

FORMAT = 1

Verdict = Literal[
    "ok",
    "wrong",
    "crash",
    "timeout",
    "memory",
    "undefined-behaviour",
    "compile-error",
    "unavailable",
]
Mode = Literal["call", "batch", "program", "sanitized"]
Judgement = Literal["faster", "slower", "same", "inconclusive"]
Recurs = Literal["always", "after-other-boards", "sometimes"]

# The bounds keep a damaged file from overflowing the arithmetic of a report.
Positive = Annotated[float, Meta(ge=1e-30, le=1e30)]
Amount = Annotated[float, Meta(ge=0, le=1e30)]
Count = Annotated[int, Meta(ge=0, le=2**62)]
Size = Annotated[int, Meta(ge=1, le=2**62)]


class Failure(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    board: str
    expected: int
    got: int | str | None = None
    mistake: str | None = None
    lesson: str = ""  # what the mistake teaches
    detail: str = ""  # the solver's traceback, or the like
    mode: Mode = "call"
    found_on: str = ""  # such as "board 14 (family wall)"
    shrunk_from: Count | None = None  # jumps
    minimal: bool = False  # no one jump can be removed
    recurs: Recurs = "always"
    replay: str = ""


class SolverResult(Struct, frozen=True, kw_only=True):
    name: str
    verdict: Verdict
    boards: Count = 0
    failures: list[Failure] = []
    source: str = ""  # the file or command, as the user named it
    taken_as: str = ""
    detail: str = ""  # why it could not run at all
    notes: list[str] = []
    wrong_boards: Count = 0
    boards_by_mode: dict[Mode, Count] = {}
    boards_by_family: dict[str, Count] = {}
    startup_seconds: Amount | None = None
    startup_bytes: Count | None = None

    @property
    def failed(self) -> bool:
        return self.verdict not in ("ok", "unavailable")


class Samples(Struct, frozen=True, kw_only=True):
    """Raw times. `seconds[p][s]` is the time a board in process p on slice s."""

    rounds: list[Count]  # the round that each process belonged to
    boards: list[Size]  # in each slice
    seconds: list[list[Positive]]
    yardstick: list[list[Positive]]  # the yardstick's time beside each sample
    boards_hash: str  # of the first slice

    def __post_init__(self) -> None:
        shape = [len(self.boards)] * len(self.rounds)
        tables = self.seconds, self.yardstick
        if not any(shape) or any(list(map(len, table)) != shape for table in tables):
            raise ValueError("the samples do not have one time for each process and slice")


class Timing(Struct, frozen=True, kw_only=True):
    solver: str
    mode: Mode
    family: str
    cells: Size
    seconds_per_board: Positive
    speedup: Positive | None = None  # these four are None if the baseline has no time here
    speedup_low: Positive | None = None
    speedup_high: Positive | None = None
    versus_baseline: Judgement | None = None
    rank: Count | None = None
    peak_bytes: Count | None = None
    repaid_after: Count | None = None  # boards
    samples: Samples | None = None


class LeftOut(Struct, frozen=True, kw_only=True):
    solver: str
    mode: Mode
    family: str
    cells: Size
    reason: str


class Result(Struct, frozen=True, kw_only=True):
    format: int
    kind: Literal["run", "check"]
    seed: int
    solvers: list[SolverResult]
    timings: list[Timing] = []
    left_out: list[LeftOut] = []
    created: str = ""
    rules: str = "contest"
    baseline: str | None = None
    threads: Count = 1
    least_effect: Amount | None = None
    boards_hash: str = ""
    machine: dict[str, str] = {}
    versions: dict[str, str] = {}
    warnings: list[str] = []
    interrupted: bool = False
