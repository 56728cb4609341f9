"""Run one solver over a stream of chunks, in several lanes, and find its first fault."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

from bench.check.finding import Finding, first_fault, mismatches
from bench.check.gate import Gate
from bench.check.plan import Chunk, Generated
from bench.results.schema import Mode
from bench.runners.interface import Fault, Outcome, Runner
from generators import Batch
from generators.rules import Numbers

# Wrong answers do not end a sweep until this many cells are done: the rest of the answers say how
# often it is wrong, and which known mistake it is.
_MOST_CELLS_KEPT = 500_000


class Sweep:
    def __init__(self, mode: Mode, gate: Gate, advance: Callable[[int], None]) -> None:
        self.mode, self._gate, self._advance = mode, gate, advance
        self.origins: Counter[str] = Counter()
        self.wrong = 0
        self.excused = 0  # faults that were the machine's doing
        self.answered: list[tuple[Batch, Numbers]] = []
        self.out_of_time = False
        self.ended_by: Fault | None = None
        self._findings: dict[int, Finding] = {}  # by the chunk's place in the stream
        self._cells = 0
        self._seconds = 0.0
        self._stopped = False
        self._lock = threading.Lock()

    @property
    def boards(self) -> int:
        return self.origins.total()

    @property
    def finding(self) -> Finding | None:
        """The earliest, so that the result does not depend on the number of lanes."""
        return self._findings[min(self._findings)] if self._findings else None

    def run(self, lanes: Sequence[Runner], chunks: Iterable[Chunk], patience: float | None) -> None:
        numbered = enumerate(chunks)

        def drive(runner: Runner) -> None:
            while True:
                with self._lock:
                    entry = None if self._stopped else next(numbered, None)
                if entry is None:
                    return
                slow = patience and self._seconds > patience * len(lanes)
                if slow and isinstance(entry[1], Generated):
                    self.out_of_time = True
                    return
                self._try(runner, *entry)

        with ThreadPoolExecutor(len(lanes)) as pool:
            list(pool.map(drive, lanes))

    def _try(self, runner: Runner, place: int, chunk: Chunk) -> None:
        with self._gate.enter():
            batch, expected = chunk.load()
            began = monotonic()
            outcome = runner.answer(batch, self.mode)
            seconds = monotonic() - began
        if (
            outcome.fault
            and outcome.fault.may_be_innocent
            and not len(mismatches(outcome, expected))
        ):
            with self._gate.enter(alone=True):
                if self._findings and min(self._findings) < place:
                    return  # an earlier fault will be the one reported
                outcome = self._again(runner, batch, outcome)
                self._record(place, chunk, batch, expected, outcome, seconds)
        else:
            self._record(place, chunk, batch, expected, outcome, seconds)

    def _again(self, runner: Runner, batch: Batch, outcome: Outcome) -> Outcome:
        """Repeat with nothing else running, until the fault goes or strikes one board twice."""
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
        place: int,
        chunk: Chunk,
        batch: Batch,
        expected: Numbers,
        outcome: Outcome,
        seconds: float,
    ) -> None:
        tried = outcome.fault.at + 1 if outcome.fault else len(batch)
        with self._lock:
            self.origins += chunk.origins(tried)
            self.wrong += len(mismatches(outcome, expected))
            self._cells += tried * batch.cells
            self._seconds += seconds * (self.boards > tried)  # the first chunk may be compiling
            if self._cells <= _MOST_CELLS_KEPT:
                self.answered.append((batch, outcome.answers))
            if fault := first_fault(outcome, expected):
                self._findings[place] = Finding(fault, self.mode, chunk, batch)
            self.ended_by = self.ended_by or outcome.fault
            if outcome.fault or (self._findings and self._cells >= _MOST_CELLS_KEPT):
                self._stopped = True
        self._advance(tried)
