"""A module solver's runner."""

from dataclasses import replace
from time import monotonic
from typing import Any

from bench.results.schema import Mode
from bench.runners import posix
from bench.runners.interface import (
    OVER_A_LIMIT,
    CannotRun,
    Fault,
    Limits,
    Outcome,
    Solver,
    Startup,
)
from bench.runners.watched import WatchedWorker
from bench.runners.workspace import Workspace
from generators import Batch

_IMPORT_SECONDS = 20
_FIRST_CALL_SECONDS = 5  # on top of the limit, for whatever a solver sets up on its first call
_LOADING_MEGABYTES = 512  # likewise


class ModuleRunner:
    def __init__(self, solver: Solver, workspace: Workspace, limits: Limits) -> None:
        self._solver, self._workspace, self.limits = solver, workspace, limits
        self.modes: tuple[Mode, ...] = ()
        self.max_cells: int | None = None
        self._worker: WatchedWorker | None = None
        self._first_call: dict[tuple[Mode, int], float] = {}  # seconds that it is known to need
        self._warm: set[tuple[Mode, int]] = set()

    def start(self) -> WatchedWorker:
        if self._worker is None:
            self._worker = WatchedWorker(self._workspace, self.limits.threads)
            megabytes = self.limits.megabytes(0) + _LOADING_MEGABYTES
            reply = self._worker.ask(self._solver, _IMPORT_SECONDS, megabytes)
            if isinstance(reply, Fault):
                self.stop()
                if reply.verdict in ("unavailable", "compile-error"):
                    raise CannotRun(reply.verdict, reply.detail)
                verdict = "unavailable" if self._solver.kind == "plug-in" else reply.verdict
                raise CannotRun(verdict, f"while it was being imported:\n{reply.detail}")
            has_batch, self.max_cells = reply
            self.modes = ("call", "batch") if has_batch else ("call",)
        return self._worker

    def answer(self, batch: Batch, mode: Mode) -> Outcome:
        whole = self._solve(("answer", batch, mode, False), mode, batch.cells)
        if mode == "call" or not whole.fault or len(batch) == 1:
            return whole
        # A batch fails as one. Its boards, one at a time, show which is to blame.
        singly = self._solve(("answer", batch, mode, True), mode, batch.cells)
        if singly.fault or whole.fault.verdict in OVER_A_LIMIT:  # the limits are for one board
            return singly
        return Outcome(fault=replace(whole.fault, at=len(batch) - 1))

    def start_timing(self, rehearsal: Batch, core: int | None) -> Startup:
        self.stop()
        seconds = 4 * self.limits.seconds(rehearsal.cells) + 2 * _FIRST_CALL_SECONDS
        megabytes = self.limits.megabytes(0) + _LOADING_MEGABYTES
        worker = self.start()
        reply = worker.ask(("rehearse", rehearsal), seconds, megabytes)
        if isinstance(reply, Fault):  # if it lasts, a sample will meet it on a known board
            self.stop()
            return Startup()
        self._warm = {(mode, rehearsal.cells) for mode in self.modes}
        if core is not None:
            posix.pin(worker.pid, core)
        posix.signal_group(worker.pid, "SIGSTOP")
        return Startup(reply.seconds, reply.bytes)

    def time(self, batch: Batch, mode: Mode, seconds: float, *, weigh: bool = False) -> Outcome:
        outcome = self._solve(("time", batch, mode, weigh), mode, batch.cells, seconds)
        if self._worker:  # stopped, its threads cannot disturb the next solver's sample
            posix.signal_group(self._worker.pid, "SIGSTOP")
        return outcome

    def twin(self, limits: Limits | None = None) -> "ModuleRunner":
        twin = ModuleRunner(self._solver, self._workspace, limits or self.limits)
        twin.modes, twin.max_cells, twin._first_call = self.modes, self.max_cells, self._first_call
        return twin

    def stop(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker, self._warm = None, set()

    def _solve(self, request: Any, mode: Mode, cells: int, more_seconds: float = 0) -> Outcome:
        try:
            worker = self.start()
        except CannotRun as error:
            return Outcome(fault=error.fault)
        posix.signal_group(worker.pid, "SIGCONT")
        seconds, megabytes = self.limits.seconds(cells) + more_seconds, self.limits.megabytes(cells)
        kind, grace = (mode, cells), 0.0
        if kind not in self._warm:
            grace = self._first_call.get(kind, _FIRST_CALL_SECONDS)
        began = monotonic()
        reply: Outcome | Fault = worker.ask(request, seconds, megabytes, grace=grace)
        if isinstance(reply, Fault):
            self.stop()
            return Outcome(fault=reply)
        if grace:
            self._warm.add(kind)
            self._first_call[kind] = min(_FIRST_CALL_SECONDS, 0.1 + 2 * (monotonic() - began))
        return reply
