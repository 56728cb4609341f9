"""Run one runner over a stream of chunks, in several lanes, and find its distinct faults.

The lanes' outcomes are counted in the stream's order, so what is found does not depend on how many
lanes there are or on which is quickest.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from math import inf
from time import monotonic

from bench.boards.chunks import Chunk, GeneratedChunk
from bench.results.schema import Mode
from bench.runners.findings import AnsweredBoard, Finding, first_fault, mismatches, signature
from bench.runners.interface import OVER_A_LIMIT, BatchResult, Fault, Runner
from bench.runners.retry import ConcurrencyLimit, retry_if_flaky
from generators import Batch
from generators.rules import Numbers

HURRIED = 0.05  # of the time limit, once a solver is known to exceed it
# A fault does not end a thorough sweep: the other boards say how often it is wrong, and in what
# other ways. But each stop costs a new process, and perhaps a wait for the limit.
_MOST_CELLS_KEPT = 500_000
MOST_STOPS = 36


@dataclass(frozen=True)
class Effort:
    """How hard a sweep tries, and how many processes it may use."""

    concurrency: ConcurrencyLimit = field(default_factory=ConcurrencyLimit)
    lanes: int = 1
    thorough: bool = False  # go on after a fault
    lenient: bool = False  # a limit is no failure, so it need not be confirmed
    patience: float | None = None  # seconds after which a slow solver gets no further chunk
    advance: Callable[[int], None] = lambda _: None  # is told how many more boards are done
    clock: Callable[[], float] = monotonic


@dataclass
class Sweep:
    """What one runner did on a stream of boards."""

    mode: Mode
    findings: list[Finding] = field(default_factory=list)  # the earliest of each kind
    origins: Counter[str] = field(default_factory=Counter)
    sizes: Counter[int] = field(default_factory=Counter)
    right: int = 0
    wrong: int = 0
    stopped: int = 0  # boards on which it crashed, met a limit or gave no number
    screened: int = 0
    excused: int = 0  # faults that were the machine's doing
    out_of_time: bool = False
    # The first boards, each batch with the solver's answers and the right ones.
    batches: list[tuple[Batch, Numbers, Numbers]] = field(default_factory=list)

    @property
    def boards(self) -> int:
        return self.origins.total()

    @property
    def answered(self) -> list[AnsweredBoard]:
        return [
            each
            for batch, got, expected in self.batches
            for each in zip(batch, got.tolist(), expected.tolist(), strict=False)
        ]


@dataclass(frozen=True)
class _Stretch:
    """A chunk's boards from `first` on, up to its end or to the fault that stopped the runner."""

    chunk: Chunk
    batch: Batch
    expected: Numbers
    first: int
    outcome: BatchResult
    seconds: float
    excused: bool


def sweep(runner: Runner, mode: Mode, chunks: Iterable[Chunk], effort: Effort) -> Sweep:
    record, seconds, stops = Sweep(mode), 0.0, 0

    def in_time() -> Iterator[Chunk]:
        for chunk in chunks:
            if (
                isinstance(chunk, GeneratedChunk)
                and seconds > (effort.patience or inf) * effort.lanes
            ):
                record.out_of_time = True
                return
            yield chunk

    with closing(_Lanes(runner, effort)) as lanes:
        for stretch in lanes.answer(in_time()):
            if record.boards:  # the first chunk may be compiling
                seconds += stretch.seconds
            effort.advance(_count(stretch, record))
            stops += _stops(stretch.outcome.fault)
            enough = stops >= MOST_STOPS or _cells(record) >= _MOST_CELLS_KEPT
            if record.findings and (enough or not effort.thorough):
                break
    return record


def _count(stretch: _Stretch, record: Sweep) -> int:
    """Add the stretch to the record, and return how many boards it tried."""
    first, outcome, chunk = stretch.first, stretch.outcome, stretch.chunk
    expected, stop = stretch.expected[first:], outcome.fault
    tried = stop.at + 1 if stop else len(expected)
    judged = tried - 1 if stop and stop.verdict == "unavailable" else tried
    wrong = len(mismatches(outcome, expected))
    record.origins += chunk.origins(first + judged) - chunk.origins(first)
    record.sizes[chunk.cells] += judged
    record.wrong += wrong
    record.stopped += stop is not None and stop.verdict != "unavailable"
    record.right += len(outcome.answers) - wrong
    record.screened += outcome.screened
    record.excused += stretch.excused
    if _cells(record) <= _MOST_CELLS_KEPT:
        record.batches.append((stretch.batch[first:], outcome.answers, expected))
    for fault in filter(None, [first_fault(outcome, expected), stop]):
        if all(signature(fault) != signature(known.fault) for known in record.findings):
            placed = replace(fault, at=first + fault.at)
            record.findings.append(
                Finding(placed, record.mode, chunk, stretch.batch, outcome.earlier)
            )
    return tried


def _cells(record: Sweep) -> int:
    return sum(cells * boards for cells, boards in record.sizes.items())


def _stops(stop: Fault | None) -> int:
    return 0 if stop is None else MOST_STOPS if stop.verdict == "unavailable" else 1


class _Lanes:
    """Runs chunks in parallel. Each lane has a runner of its own, and they take turns."""

    def __init__(self, runner: Runner, effort: Effort) -> None:
        self._effort, self._pool = effort, ThreadPoolExecutor(effort.lanes)
        self._runners = [runner, *(runner.fresh() for _ in range(effort.lanes - 1))]
        self._hurried = [runner.fresh(runner.limits.scaled(HURRIED)) for _ in self._runners]
        self._first_runaway: float = inf  # the earliest chunk known to exceed a limit
        self._closed = False

    def answer(self, chunks: Iterable[Chunk]) -> Iterator[_Stretch]:
        under_way: deque[Future[list[_Stretch]]] = deque()
        for number, chunk in enumerate(chunks):
            under_way.append(self._pool.submit(list, self._stretches(number, chunk)))
            if len(under_way) == len(self._runners):
                yield from under_way.popleft().result()
        for future in under_way:
            yield from future.result()

    def close(self) -> None:
        self._closed = True
        self._pool.shutdown()
        for runner in [*self._runners[1:], *self._hurried]:
            runner.stop()

    def _stretches(self, number: int, chunk: Chunk) -> Iterator[_Stretch]:
        """Answer a chunk, resuming after each board on which the solver crashed or met a limit."""
        with self._effort.concurrency.enter():
            batch, expected = chunk.load()
        first = stops = 0
        while first < len(batch) and stops < MOST_STOPS and not self._closed:
            outcome, seconds, excused = self._answer(number, batch[first:] if first else batch)
            yield _Stretch(chunk, batch, expected, first, outcome, seconds, excused)
            if outcome.fault is None or not self._effort.thorough:
                return
            first, stops = first + outcome.fault.at + 1, stops + _stops(outcome.fault)

    def _answer(self, number: int, batch: Batch) -> tuple[BatchResult, float, bool]:
        lane, clock = number % len(self._runners), self._effort.clock
        times: list[float] = []

        def attempt() -> BatchResult:
            runner = (self._hurried if self._first_runaway <= number else self._runners)[lane]
            if times:
                runner.stop()
            began = clock()
            outcome = runner.answer(batch)
            times.append(clock() - began)
            return outcome

        if self._effort.lenient or self._first_runaway <= number:
            with self._effort.concurrency.enter():
                outcome = attempt()
            if not (outcome.fault and outcome.fault.outside_cause):
                return outcome, times[-1], False
        outcome = retry_if_flaky(attempt, self._effort.concurrency)
        if outcome.fault and outcome.fault.verdict in OVER_A_LIMIT:
            self._first_runaway = min(self._first_runaway, number)
        stands = outcome.fault is not None and outcome.fault.may_be_innocent
        return outcome, times[-1], len(times) > 1 and not stands
