"""The runner of a solver that is called in a worker process."""

from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from functools import cache, partial
from time import monotonic
from typing import Any

from bench.results.schema import Mode
from bench.runners.interface import OVER_A_LIMIT, CannotRun, Fault, Limits, Outcome, Startup, Trial
from bench.runners.module.child.loading import Prepared
from bench.runners.module.watched import WatchedWorker
from bench.runners.process import posix
from bench.runners.process.workspace import Workspace
from bench.runners.solver import Solver
from generators import Batch, Board

_IMPORT_SECONDS = 20
_FIRST_CALL_SECONDS = 5  # on top of the limit, for whatever a solver sets up on its first call
_LOADING_MEGABYTES = 512  # likewise
_MOST_JUMPS_KEPT = 2_000_000  # in the record of what a process has answered
_CONTROL = Prepared(Solver("control", "plug-in", "impls.python_bfs", "", ""))


class ModuleRunner:
    def __init__(
        self, prepared: Prepared, edit: Callable[[str], Prepared], space: Workspace, limits: Limits
    ) -> None:
        """`edit` prepares the solver with another source."""
        self._prepared, self._edit, self._workspace, self.limits = prepared, edit, space, limits
        self.modes: tuple[Mode, ...] = ()
        self.max_cells: int | None = None
        self._worker: WatchedWorker | None = None
        self._trial_worker: WatchedWorker | None = None
        self._first_call: dict[tuple[Mode, int], float] = {}  # seconds that it is known to need
        self._warm: set[tuple[Mode, int]] = set()
        self._history: list[Batch] = []
        self._jumps_seen = 0

    def start(self) -> WatchedWorker:
        if self._worker is None:
            worker, reply = self._load(self._prepared)
            if isinstance(reply, Fault) and reply.outside_cause:
                worker, reply = self._load(self._prepared)
            if isinstance(reply, Fault):
                raise CannotRun(self._import_fault(reply))
            has_batch, self.max_cells = reply
            self._worker, self.modes = worker, ("call", "batch") if has_batch else ("call",)
        return self._worker

    def answer(self, batch: Batch, mode: Mode) -> Outcome:
        whole = self._solve(("answer", batch, mode, False), batch, mode)
        if mode == "call" or not whole.fault or len(batch) == 1:
            return whole
        # A batch fails as one. Its boards, one at a time, show which is to blame.
        singly = self._solve(("answer", batch, mode, True), batch, mode)
        if singly.fault or whole.fault.verdict in OVER_A_LIMIT:  # the limits are for one board
            return singly
        return replace(whole, fault=replace(whole.fault, at=len(batch) - 1))

    def screen(self) -> None:
        """A call is as cheap as any screen."""

    def stop_screening(self) -> None:
        pass

    def variants(self, sources: Sequence[str], mode: Mode) -> list[Trial | None]:
        return [
            partial(self._trial, cache(partial(self._edit, source)), mode) for source in sources
        ]

    def machine_trouble(self, fault: Fault) -> str | None:
        if fault.verdict == "memory" and fault.cause == "MemoryError" and posix.system_limit("AS"):
            return "it ran out of memory under the system's own limit. See `ulimit -v`."
        if not (fault.may_be_innocent or fault.line is None):
            return None  # an exception in its own code
        worker, reply = self._load(_CONTROL)
        worker.kill()
        if isinstance(reply, Fault):
            return f"even a solver that is known to be right cannot run here: {reply.detail}"
        return None

    def remarks(self, board: Board) -> list[str]:
        return []

    def start_timing(self, warm_up: Batch, cores: Set[int]) -> Startup:
        self.stop()
        seconds = 4 * self.limits.seconds(warm_up.cells) + 2 * _FIRST_CALL_SECONDS
        worker = self.start()
        reply: Startup | Fault = worker.ask(("warm_up", warm_up), seconds, self._loading_megabytes)
        if isinstance(reply, Fault):
            self.stop()
            raise CannotRun(reply)
        self._warm = {(mode, warm_up.cells) for mode in self.modes}
        posix.signal_group(worker.pid, "SIGSTOP")
        posix.pin(worker.pid, cores)
        return reply

    def time(self, batch: Batch, mode: Mode, seconds: float, *, weigh: bool = False) -> Outcome:
        outcome = self._solve(("time", batch, mode, weigh), batch, mode, seconds)
        if self._worker:  # stopped, its threads cannot disturb the next solver's sample
            posix.signal_group(self._worker.pid, "SIGSTOP")
        return outcome

    def twin(self, limits: Limits | None = None) -> "ModuleRunner":
        twin = ModuleRunner(self._prepared, self._edit, self._workspace, limits or self.limits)
        twin.modes, twin.max_cells, twin._first_call = self.modes, self.max_cells, self._first_call
        return twin

    def stop(self) -> None:
        for worker in self._worker, self._trial_worker:
            if worker:
                worker.kill()
        self._worker = self._trial_worker = None
        self._warm, self._history, self._jumps_seen = set(), [], 0

    @property
    def _loading_megabytes(self) -> int:
        return self.limits.megabytes(0) + _LOADING_MEGABYTES

    def _load(self, prepared: Prepared, **env: str) -> tuple[WatchedWorker, Any]:
        worker = WatchedWorker(prepared, self._workspace, self.limits.threads, env)
        reply = worker.ask(("load", prepared), _IMPORT_SECONDS, self._loading_megabytes)
        if isinstance(reply, Fault):
            worker.kill()
        return worker, reply

    def _import_fault(self, fault: Fault) -> Fault:
        if fault.verdict in ("unavailable", "compile-error"):
            return fault
        if trouble := self.machine_trouble(fault):
            return Fault("unavailable", trouble)
        verdict = "unavailable" if self._prepared.solver.kind == "plug-in" else fault.verdict
        return replace(
            fault, verdict=verdict, detail=f"while it was being imported:\n{fault.detail}"
        )

    def _solve(self, request: Any, batch: Batch, mode: Mode, more_seconds: float = 0) -> Outcome:
        try:
            worker = self.start()
        except CannotRun as error:
            return Outcome(fault=error.fault)
        posix.signal_group(worker.pid, "SIGCONT")
        seconds = self.limits.seconds(batch.cells) + more_seconds
        kind, grace = (mode, batch.cells), 0.0
        if kind not in self._warm:
            grace = self._first_call.get(kind, _FIRST_CALL_SECONDS)
        began, earlier = monotonic(), tuple(self._history)
        reply = worker.ask(request, seconds, self.limits.megabytes(batch.cells), grace=grace)
        if isinstance(reply, Fault):
            self.stop()
            return Outcome(fault=reply, earlier=earlier)
        if grace:
            self._warm.add(kind)
            self._first_call[kind] = min(_FIRST_CALL_SECONDS, 0.1 + 2 * (monotonic() - began))
        self._jumps_seen += len(batch.starts)
        if self._jumps_seen < _MOST_JUMPS_KEPT:
            self._history.append(batch)
        outcome: Outcome = reply
        return replace(outcome, earlier=earlier)

    def _trial(
        self, edited: Callable[[], Prepared], mode: Mode, board: Board, seconds: float
    ) -> int | Fault:
        try:
            prepared = edited()
        except CannotRun as error:
            return error.fault
        if self._trial_worker is None:
            # Compiling each edit would take longer than interpreting it on a few small boards.
            worker, reply = self._load(prepared, NUMBA_DISABLE_JIT="1")
            if isinstance(reply, Fault):
                return reply
            self._trial_worker = worker
        request = ("trial", prepared, Batch.from_boards([board]), mode, seconds)
        reply = self._trial_worker.ask(request, 0.1 + 3 * seconds, self.limits.megabytes(0))
        if isinstance(reply, Fault):
            self._trial_worker.kill()
            self._trial_worker = None
            return reply
        outcome: Outcome = reply
        return outcome.fault or int(outcome.answers[0])
