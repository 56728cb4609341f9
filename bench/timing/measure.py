"""One round: every solver in a fresh process, taking turns at each slice in random order."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import monotonic

import psutil
from msgspec.structs import replace

from bench.check.finding import Finding, first_fault
from bench.check.gate import Gate
from bench.check.investigate import investigate
from bench.check.sweep import Sweep
from bench.results import machine
from bench.results.schema import Failure, Mode
from bench.runners.interface import Fault, Outcome, Runner, Startup
from bench.timing import heats
from bench.timing.heats import Slice
from bench.timing.rows import Row
from bench.wording import first_line
from generators import Batch
from generators.rules import CONTEST_CELLS

_NO_WARM_UP_SECONDS = 0.03  # a sample this long does not notice a cold start
_YARDSTICK_SECONDS = 0.02  # between readings: the machine can change pace this quickly
_SLOW_BOARD_SECONDS = 0.5
_BATCH_SECONDS = 2  # for a whole batch, on top of one board's limit
_ALLOWED_OVERRUN = 20  # times a sample's expected length, on top of one board's limit


class Stopwatch:
    """Takes the samples, checks their answers, and records what goes wrong."""

    def __init__(
        self, runners: dict[str, Runner], yardstick: Runner, rehearsal: Batch, allowance: float
    ) -> None:
        self._runners, self._yardstick, self._rehearsal = runners, yardstick, rehearsal
        self._allowance = allowance  # seconds for each row in a round
        self._order = random.Random()
        self._reading, self._read_at = 0.0, -math.inf  # the yardstick's latest
        self._core: int | None = None
        self._outgrown: dict[tuple[str, Mode], Row] = {}
        self.startups: defaultdict[str, list[Startup]] = defaultdict(list)
        self.failures: dict[str, Failure] = {}

    def run_round(self, number: int, rows: Sequence[Row], advance: Callable[[float], None]) -> None:
        self._core = _idlest_core() if self._yardstick.limits.threads == 1 else None
        names = list(dict.fromkeys(row.solver for row in rows))
        self._order.shuffle(names)
        runners = [self._yardstick, *(self._runners[name] for name in names)]
        with ThreadPoolExecutor(min(4, machine.cores())) as pool:
            _, *startups = pool.map(lambda r: r.start_timing(self._rehearsal, self._core), runners)
        for name, startup in zip(names, startups, strict=True):
            self.startups[name].append(startup)

        in_turn = list(dict.fromkeys(row.heat for row in rows))
        for done, heat in enumerate(in_turn):
            advance(done / len(in_turn))
            self._run_heat(number, heat, [row for row in rows if row.heat is heat])
        for runner in runners:
            runner.stop()

    def is_running(self, row: Row) -> bool:
        return row.left_out is None and row.solver not in self.failures

    def _run_heat(self, number: int, heat: heats.Heat, rows: list[Row]) -> None:
        self._order.shuffle(rows)
        for row in rows:
            smaller = self._outgrown.get((row.solver, heat.mode))
            if smaller and smaller.heat.cells < heat.cells:  # no need to wait for the limit again
                row.left_out = f"{smaller.left_out}, at {smaller.heat.cells:,} cells already"
            cold = not row.rounds or row.pace * heat.warm_up.chunk.count < _NO_WARM_UP_SECONDS
            if cold and not row.stands_in and self.is_running(row):
                outcome = self._sample(row, heat.warm_up, weigh=not row.rounds)
                if outcome and not row.rounds:
                    row.peak_bytes = outcome.peak_bytes

        taken: dict[Row, list[tuple[float, float]]] = {row: [] for row in rows}
        spent = dict.fromkeys(rows, 0.0)
        for at, piece in enumerate(heat.slices):
            count = piece.chunk.count
            turns = [
                row
                for row in rows
                if self.is_running(row) and len(taken[row]) == at
                if self._takes(row, at, spent[row] + row.pace * count)
            ]
            for row, yardstick in self._take_turns(turns, piece):
                taken[row].append((row.pace, yardstick))
                spent[row] += row.pace * count

        for row, pairs in taken.items():
            if self.is_running(row) and pairs and len(pairs) == (row.width or len(pairs)):
                row.width = len(pairs)
                row.boards_hash = row.boards_hash or heats.digest(heat.slices[:1])
                row.rounds[number] = pairs

    def _takes(self, row: Row, at: int, seconds_by_then: float) -> bool:
        if row.width:
            return at < row.width
        if at < 3 and row.heat.slices[at].chunk.count == 1 and row.pace < _SLOW_BOARD_SECONDS:
            return True  # one large board says little of the next
        # Long samples are the ones that disturbances hit, so they are given room for a few.
        return at == 0 or seconds_by_then <= self._allowance * (2 if at < 5 else 1)

    def _take_turns(self, rows: list[Row], piece: Slice) -> Iterator[tuple[Row, float]]:
        """Sample each row in random order. Yield it with the yardstick's time around its turn."""
        self._order.shuffle(rows)
        since: list[Row] = []
        for row in rows:
            if monotonic() - self._read_at > _YARDSTICK_SECONDS and not since:
                self._read_yardstick()
            if self._sample(row, piece):
                since.append(row)
            if monotonic() - self._read_at > _YARDSTICK_SECONDS or row is rows[-1]:
                around = math.sqrt(self._reading * self._read_yardstick())
                yield from ((each, around) for each in since if around)
                since = []

    def _read_yardstick(self) -> float:
        self._reading = self._yardstick.time(self._rehearsal[:1], "call", 10).seconds
        self._read_at = monotonic()
        return self._reading

    def _sample(self, row: Row, piece: Slice, *, weigh: bool = False) -> Outcome | None:
        runner, (batch, expected) = self._runners[row.solver], piece.loaded
        overrun = _ALLOWED_OVERRUN * row.pace * (len(batch) - 1)
        overrun += _BATCH_SECONDS * (row.heat.mode == "batch")
        outcome = runner.time(batch, row.mode, overrun, weigh=weigh)
        if outcome.fault and outcome.fault.may_be_innocent and row.rounds:
            runner.start_timing(self._rehearsal, self._core)  # it did well before: try again
            outcome = runner.time(batch, row.mode, overrun)
        if fault := first_fault(outcome, expected):
            self._deal_with(row, piece, fault)
            return None
        row.pace = outcome.seconds / len(batch)
        return outcome

    def _deal_with(self, row: Row, piece: Slice, fault: Fault) -> None:
        """A fault is a failure, unless it only shows that this heat is too much for the solver."""
        runner, batch = self._runners[row.solver], piece.loaded[0]
        too_much = fault.may_be_innocent
        finding = None if too_much else Finding(fault, row.mode, piece.chunk, batch)
        if not too_much or (batch.cells <= CONTEST_CELLS and row.heat.mode != "batch"):
            runner.stop()
            sweep = Sweep(row.mode, Gate(1), lambda _: None)
            sweep.run([runner], [piece.chunk], None)  # board by board, to find the one to blame
            finding = sweep.finding or finding
        if finding:
            found_on = f"a board being timed (family {row.heat.family}, {batch.cells:,} cells)"
            self.failures[row.solver] = replace(investigate(finding, runner), found_on=found_on)
            runner.stop()
            return
        what = "too slow" if fault.verdict == "timeout" else "too much memory"
        row.left_out = f"{what}: {first_line(fault.detail)}"
        if batch.cells > CONTEST_CELLS:
            self._outgrown.setdefault((row.solver, row.heat.mode), row)
        runner.start_timing(self._rehearsal, self._core)


def _idlest_core() -> int | None:
    """Cores differ in speed from moment to moment, so all of a round's solvers share one."""
    process = psutil.Process()
    if not hasattr(process, "cpu_affinity"):
        return None
    load = psutil.cpu_percent(interval=0.03, percpu=True)
    allowed = [core for core in process.cpu_affinity() if core < len(load)]
    return min(allowed, key=lambda core: (load[core] > 50, random.random()), default=None)
