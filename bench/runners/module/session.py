"""A solver's worker, started when it is needed, and what that worker has answered."""

from collections.abc import Mapping
from dataclasses import replace
from time import monotonic
from typing import Any

from bench.results.schema import Mode
from bench.runners.interface import CannotRun, Fault, Limits, Outcome
from bench.runners.module.child.loading import Abilities, Prepared
from bench.runners.module.preparing import isolation
from bench.runners.module.starting import Lineage
from bench.runners.module.watched import WatchedWorker
from bench.runners.process import system
from bench.runners.sandbox import refusals
from bench.runners.sandbox.enclosure import Enclosure
from generators import Batch

FIRST_CALL_SECONDS = 5  # on top of the limit, for whatever a solver sets up on its first call
_IMPORT_SECONDS = 20
_LOADING_MEGABYTES = 512  # on top of the limit
_MOST_JUMPS_KEPT = 2_000_000  # in the record of what a process has answered


class Session:
    def __init__(
        self, prepared: Prepared, enclosure: Enclosure, limits: Limits, env: Mapping[str, str] = {}
    ) -> None:
        self._prepared, self._enclosure, self.limits, self._env = prepared, enclosure, limits, env
        self.worker: WatchedWorker | None = None
        self.warm: set[tuple[Mode, int]] = set()  # the modes and sizes that the worker has met
        self._first_call: dict[tuple[Mode, int], float] = {}  # seconds that it is known to need
        self._history: list[Batch] = []
        self._jumps_seen = self._starts = 0

    def next_lineage(self) -> Lineage:
        """Two parents take turns, so that a fault that depends on the hash seed can be seen to."""
        self._starts += 1
        return Lineage(-(self._starts % 2))

    def fresh(self, limits: Limits | None = None, *, logged: bool = True) -> "Session":
        prepared = self._prepared if logged else replace(self._prepared, log=None)
        other = Session(prepared, self._enclosure, limits or self.limits)
        other._first_call = self._first_call
        return other

    def start(self, lineage: Lineage | None) -> Abilities:
        """Import the solver in a new worker. Raises CannotRun if that fails."""
        self.stop()
        workspace, apart = (
            self._enclosure.workspace,
            isolation(self._prepared.solver, self._enclosure),
        )
        self.worker = WatchedWorker(self._prepared, workspace, self.limits.threads, apart, lineage)
        env = {**self.worker.environment, **self._env}
        self.set_up(("enter", self._prepared, env, apart and apart.rules), _IMPORT_SECONDS)
        abilities: Abilities = self.set_up(("load", self._prepared), _IMPORT_SECONDS)
        return abilities

    def set_up(self, request: object, seconds: float) -> Any:
        """The reply to a request that answers no board. Raises CannotRun if it is a fault."""
        assert self.worker
        reply = self.worker.ask(request, seconds, self.limits.megabytes(0) + _LOADING_MEGABYTES)
        if isinstance(reply, Fault):
            self.stop()
            raise CannotRun(refusals.excused(reply, self._enclosure))
        return reply

    def solve(self, request: object, batch: Batch, mode: Mode, more_seconds: float = 0) -> Outcome:
        if self.worker is None:
            try:
                self.start(self.next_lineage())
            except CannotRun as error:
                return Outcome(fault=error.fault)
        assert self.worker
        system.resume(self.worker.pid)
        seconds = self.limits.seconds(batch.cells) + more_seconds
        kind, grace = (mode, batch.cells), 0.0
        if kind not in self.warm:
            grace = self._first_call.get(kind, FIRST_CALL_SECONDS)
        began, earlier = monotonic(), tuple(self._history)
        reply = self.worker.ask(request, seconds, self.limits.megabytes(batch.cells), grace=grace)
        if isinstance(reply, Fault):
            self.stop()
            return Outcome(fault=reply, earlier=earlier)
        if grace:
            self.warm.add(kind)
            self._first_call[kind] = min(FIRST_CALL_SECONDS, 0.1 + 2 * (monotonic() - began))
        self._jumps_seen += len(batch.starts)
        if self._jumps_seen < _MOST_JUMPS_KEPT:
            self._history.append(batch)
        outcome: Outcome = reply
        fault = outcome.fault and refusals.excused(outcome.fault, self._enclosure)
        return replace(outcome, fault=fault, earlier=earlier)

    def stop(self) -> None:
        if self.worker:
            self.worker.kill()
        self.worker, self.warm, self._history, self._jumps_seen = None, set(), [], 0
