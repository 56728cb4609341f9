"""One round: every solver in a fresh process, taking turns at each slice in random order."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import psutil

from bench.check.finding import Finding, first_fault
from bench.check.gate import Gate
from bench.check.investigate import investigate
from bench.check.sweep import Sweep
from bench.results import machine
from bench.results.schema import Failure
from bench.runners.interface import OVER_A_LIMIT, Fault, Outcome, Runner, Startup
from bench.timing import heats
from bench.timing.heats import Slice
from bench.timing.rows import Row
from generators import Batch
from generators.rules import CONTEST_CELLS

_NO_WARM_UP_SECONDS = 0.3  # a sample this long does not notice a cold start
_ALLOWED_OVERRUN = 20  # times a sample's expected length, on top of one board's limit


class Stopwatch:
    """Takes the samples, checks their answers, and records what goes wrong."""

    def __init__(
        self, runners: dict[str, Runner], yardstick: Runner, rehearsal: Batch, allowance: float
    ) -> None:
        self._runners, self._yardstick, self._rehearsal = runners, yardstick, rehearsal
        self._allowance = allowance  # seconds for each row in a round
        self._order = random.Random()
        self._core: int | None = None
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
            cold = not row.rounds or row.pace * heat.warm_up.chunk.count < _NO_WARM_UP_SECONDS
            if cold and not row.stands_in and self.is_running(row):
                outcome = self._sample(row, heat.warm_up, weigh=not row.rounds)
                if outcome and not row.rounds:
                    row.peak_bytes = outcome.peak_bytes

        taken: dict[Row, list[tuple[float, float]]] = {row: [] for row in rows}
        spent = dict.fromkeys(rows, 0.0)
        for at, piece in enumerate(heat.slices):
            count = piece.chunk.count
            turns: list[Row | None] = [
                row
                for row in rows
                if self.is_running(row) and len(taken[row]) == at
                if self._takes(row, at, spent[row] + row.pace * count)
            ]
            if not turns:
                break
            turns.append(None)
            self._order.shuffle(turns)
            paces = {turn: self._pace(turn, piece) for turn in turns}
            for row in rows:
                if (pace := paces.get(row)) is not None and (stick := paces[None]):
                    taken[row].append((pace, stick))
                    spent[row] += pace * count

        for row, pairs in taken.items():
            if self.is_running(row) and pairs and len(pairs) == (row.width or len(pairs)):
                row.width, row.boards_hash = (
                    len(pairs),
                    row.boards_hash or heats.digest(heat.slices[:1]),
                )
                row.rounds[number] = pairs

    def _takes(self, row: Row, at: int, seconds_by_then: float) -> bool:
        return at < row.width if row.width else at == 0 or seconds_by_then <= self._allowance

    def _pace(self, row: Row | None, piece: Slice) -> float | None:
        """The time a board; for no row, the yardstick's time."""
        if row is None:
            return self._yardstick.time(self._rehearsal[:1], "call", 10).seconds
        return row.pace if self._sample(row, piece) else None

    def _sample(self, row: Row, piece: Slice, *, weigh: bool = False) -> Outcome | None:
        runner, (batch, expected) = self._runners[row.solver], piece.loaded
        for retries_left in (1, 0) if row.rounds else (0,):
            overrun = _ALLOWED_OVERRUN * row.pace * len(batch) if len(batch) > 1 else 0
            outcome = runner.time(
                batch, row.mode, overrun + 2 * (row.heat.mode == "batch"), weigh=weigh
            )
            fault = first_fault(outcome, expected)
            if fault is None:
                row.pace = outcome.seconds / len(batch)
                return outcome
            if not retries_left or not (fault.verdict in OVER_A_LIMIT or fault.outside_cause):
                break
            runner.start_timing(
                self._rehearsal, self._core
            )  # it did well before: blame the machine
        self._deal_with(row, piece, fault)
        return None

    def _deal_with(self, row: Row, piece: Slice, fault: Fault) -> None:
        """A fault is a failure, unless it only shows that this heat is too much for the solver."""
        runner, batch = self._runners[row.solver], piece.loaded[0]
        too_much = fault.verdict in OVER_A_LIMIT or fault.outside_cause
        finding = None if too_much else Finding(fault, row.mode, piece.chunk, batch)
        if not too_much or (batch.cells <= CONTEST_CELLS and row.heat.mode != "batch"):
            runner.stop()
            sweep = Sweep(row.mode, Gate(1), lambda _: None)
            sweep.run([runner], [piece.chunk], None)  # board by board, to find the one to blame
            finding = sweep.finding or finding
        if finding:
            self.failures[row.solver] = investigate(finding, runner)
            runner.stop()
            return
        what = "too slow" if fault.verdict == "timeout" else "too much memory"
        row.left_out = f"{what}: {fault.detail.partition(chr(10))[0].removesuffix(', at:')}"
        runner.start_timing(self._rehearsal, self._core)


def _idlest_core() -> int | None:
    """Cores differ in speed from moment to moment, so all of a round's solvers share one."""
    process = psutil.Process()
    if not hasattr(process, "cpu_affinity"):
        return None
    load = psutil.cpu_percent(interval=0.03, percpu=True)
    allowed = [core for core in process.cpu_affinity() if core < len(load)]
    return min(allowed, key=lambda core: (load[core] > 50, random.random()), default=None)
