"""Run one solver over a stream of chunks, in several lanes, and find its distinct faults."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from time import monotonic

import numpy as np

from bench.check.finding import (
    OVER_LIMIT,
    Answered,
    Finding,
    Signature,
    fault_in,
    first_fault,
    mismatches,
    signature,
)
from bench.check.slots import Slots
from bench.results.schema import Mode
from bench.runners.interface import OVER_A_LIMIT, Fault, Outcome, Runner
from bench.workload.chunks import Chunk, Generated
from generators import Batch
from generators.rules import Numbers

SCREEN_SECONDS = 0.3  # a board that takes longer in a warm process gets a fresh one
HURRIED = 0.05  # of the time limit, once a solver is known to exceed it
FEWEST_FRESH = 30  # boards that get a process each before any is screened
# A fault does not end a sweep: the other boards say how often it is wrong, and in what other ways.
_MOST_CELLS_KEPT = 500_000
_MOST_STOPS = 100  # crashes, timeouts and the like
_MOST_SECONDS_STOPPED = 4

Place = tuple[int, int]  # of a chunk in the stream, and of a board in the chunk


class Sweep:
    def __init__(
        self,
        mode: Mode,
        slots: Slots,
        advance: Callable[[int], None] = lambda _: None,
        *,
        thorough: bool = False,
        screening: bool = False,
        fresh: int = FEWEST_FRESH,
        lenient: bool = False,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        """A `thorough` sweep goes on after a fault. In a `lenient` one, a limit is no failure."""
        self.mode, self._slots, self._advance, self._clock = mode, slots, advance, clock
        self._thorough, self._screening, self._lenient = thorough, screening, lenient
        self._fresh = fresh
        self.origins: Counter[str] = Counter()
        self.sizes: Counter[int] = Counter()
        self.right = self.wrong = self.screened = 0
        self.excused = 0  # faults that were the machine's doing
        self.out_of_time = False
        self._answers: dict[Place, tuple[Batch, Numbers, Numbers]] = {}
        self._findings: dict[Signature, tuple[Place, Finding]] = {}
        self._cells = self._stops = self._handed_out = self._slow_boards = 0
        self._seconds = self._seconds_stopped = 0.0
        self._ended = False
        self._lock = threading.Lock()

    @property
    def boards(self) -> int:
        return self.origins.total()

    @property
    def findings(self) -> list[Finding]:
        """The earliest of each kind, so that they do not depend on the number of lanes."""
        return [finding for _, finding in sorted(self._findings.values(), key=lambda f: f[0])]

    @property
    def answered(self) -> list[Answered]:
        return [
            each
            for _, (batch, got, expected) in sorted(self._answers.items())
            for each in zip(batch, got.tolist(), expected.tolist(), strict=False)
        ]

    def run(self, lanes: Sequence[Runner], chunks: Iterable[Chunk], patience: float | None) -> None:
        numbered = enumerate(chunks)

        def drive(runner: Runner) -> None:
            hurried = runner.twin(runner.limits.scaled(HURRIED))
            while True:
                with self._lock:
                    if self._ended or (entry := next(numbered, None)) is None:
                        break
                    place, chunk = entry
                    generated = isinstance(chunk, Generated)
                    if generated and patience and self._seconds > patience * len(lanes):
                        self.out_of_time = True
                        break
                    screened = self._screening and generated and self._has_run_enough_fresh()
                    self._handed_out += chunk.count
                self._try(runner, hurried, place, chunk, screened)
            hurried.stop()

        with ThreadPoolExecutor(len(lanes)) as pool:
            list(pool.map(drive, lanes))

    def _try(
        self, runner: Runner, hurried: Runner, place: int, chunk: Chunk, screened: bool
    ) -> None:
        """Answer one chunk. A crash or a limit stops the runner, so it resumes after that board."""
        with self._slots.enter():
            batch, expected = chunk.load()
        first = 0
        while first < len(batch):
            rest, here = (batch[first:] if first else batch), (place, first)
            in_a_hurry = self._is_known(OVER_LIMIT, here)
            screened = screened and runner.screen() is not None
            with self._slots.enter():
                began = self._clock()
                if screened:
                    outcome = self._screen(runner, rest, expected[first:], here)
                else:
                    outcome = (hurried if in_a_hurry else runner).answer(rest, self.mode)
                seconds = self._clock() - began
            fault, limits_matter = outcome.fault, not (in_a_hurry or self._lenient)
            if fault and (fault.outside_cause or (fault.verdict in OVER_A_LIMIT and limits_matter)):
                with self._slots.enter(alone=True):
                    if fault.outside_cause or not self._is_known(OVER_LIMIT, here):
                        outcome = self._repeat(runner, rest, outcome, screened)
                    first += self._record(here, chunk, batch, expected, outcome, seconds)
            else:
                first += self._record(here, chunk, batch, expected, outcome, seconds)
            if self._ended:
                return

    def _has_run_enough_fresh(self) -> bool:
        return self._handed_out >= self._fresh or bool(self._findings)

    def _is_known(self, kind: Signature, place: Place) -> bool:
        return kind in self._findings and self._findings[kind][0] < place

    def _screen(self, runner: Runner, batch: Batch, expected: Numbers, place: Place) -> Outcome:
        """Answer in a warm process. A fault that might be reported must show in a fresh one too."""
        answers: list[int] = []
        seconds = SCREEN_SECONDS / 4 if self._is_known(OVER_LIMIT, place) else SCREEN_SECONDS
        confirmed: set[Signature] = set()
        for at, board in enumerate(batch):
            trial = runner.screen()
            got = trial(board, seconds) if trial else Fault("unavailable")
            fault = fault_in(got, expected[at])
            kind = signature(fault) if fault else None
            if kind in (None, OVER_LIMIT, *confirmed) or (kind and self._is_known(kind, place)):
                self.screened += 1
            else:
                fresh = runner.answer(batch[at : at + 1], self.mode)
                got = fresh.fault or int(fresh.answers[0])
                real = fault_in(got, expected[at])
                if real and fault and (signature(real), real.got) == (kind, fault.got):
                    confirmed.add(signature(real))
                else:
                    runner.stop_screening()
            if isinstance(got, Fault):
                return Outcome(np.array(answers, np.int64), replace(got, at=at))
            answers.append(got)
        return Outcome(np.array(answers, np.int64))

    def _repeat(self, runner: Runner, batch: Batch, outcome: Outcome, screened: bool) -> Outcome:
        """Repeat with nothing else running, until the fault goes or strikes one board twice."""
        assert outcome.fault
        if screened:  # only the one board: it has not had its full time yet
            at = outcome.fault.at
            fresh = runner.answer(batch[at : at + 1], self.mode)
            if fresh.fault and fresh.fault.outside_cause:
                fresh = runner.answer(batch[at : at + 1], self.mode)
            answers = np.concatenate([outcome.answers, fresh.answers])
            self._slow_boards += fresh.fault is None
            if fresh.fault is None and (fresh.seconds < SCREEN_SECONDS or self._slow_boards > 10):
                runner.stop_screening()
            return Outcome(answers, fresh.fault and replace(fresh.fault, at=at))
        for _ in range(3):
            runner.stop()
            before, outcome = outcome.fault, runner.answer(batch, self.mode)
            if not (before and outcome.fault and outcome.fault.may_be_innocent):
                self.excused += 1
                break
            if outcome.fault.at == before.at:
                break
        return outcome

    def _record(
        self,
        place: Place,
        chunk: Chunk,
        batch: Batch,
        expected: Numbers,
        outcome: Outcome,
        seconds: float,
    ) -> int:
        """Return how many boards were tried, from the one at `place` on."""
        first, stop = place[1], outcome.fault
        tried = stop.at + 1 if stop else len(outcome.answers) or len(batch) - first
        checked = tried - 1 if stop and stop.verdict == "unavailable" else tried
        wrong = len(mismatches(outcome, expected[first:]))
        with self._lock:
            if self.boards:  # the first chunk may be compiling
                self._seconds += seconds
            self.origins += chunk.origins(first + checked) - chunk.origins(first)
            self.sizes[batch.cells] += checked
            self.wrong += wrong
            self.right += len(outcome.answers) - wrong
            self._cells += tried * batch.cells
            if self._cells <= _MOST_CELLS_KEPT:
                self._answers[place] = batch[first:], outcome.answers, expected[first:]
            for fault in filter(None, [first_fault(outcome, expected[first:]), stop]):
                at = (place[0], first + fault.at)
                if not self._is_known(signature(fault), at):
                    finding = Finding(
                        replace(fault, at=at[1]), self.mode, chunk, batch, outcome.earlier
                    )
                    self._findings[signature(fault)] = at, finding
            if stop:
                self._seconds_stopped += min(seconds, SCREEN_SECONDS)
                self._stops += 1
            if self._findings and self._has_seen_enough():
                self._ended = True
        self._advance(tried)
        return tried

    def _has_seen_enough(self) -> bool:
        return (
            not self._thorough
            or any(finding.fault.verdict == "unavailable" for _, finding in self._findings.values())
            or self._cells >= _MOST_CELLS_KEPT
            or self._stops >= _MOST_STOPS
            or self._seconds_stopped > _MOST_SECONDS_STOPPED
        )
