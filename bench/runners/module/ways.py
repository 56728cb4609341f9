"""A solver that has been imported in a worker, and all that can be done with it."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

from bench.results.schema import Mode
from bench.runners.interface import (
    CannotRun,
    Fault,
    Limits,
    Outcome,
    Remark,
    Runner,
    Startup,
    Trial,
)
from bench.runners.module import session
from bench.runners.module.child import reads
from bench.runners.module.child.loading import Prepared
from bench.runners.module.missed import refused, withheld
from bench.runners.module.preparing import Preparer, with_what_it_read
from bench.runners.module.runners import Batches, Calls
from bench.runners.module.session import Session
from bench.runners.module.starting import CAN_FORK, Lineage
from bench.runners.process import system
from bench.runners.process.workspace import Workspace
from bench.runners.program import build, toolchain
from bench.runners.sandbox import refusals
from bench.runners.sandbox.enclosure import Enclosure, may_run_edits
from bench.runners.solver import Solver
from generators import Batch, Board

_CONTROL = Solver("control", "plug-in", "impls.python_bfs", "", "")


class ModuleWays:
    in_process = True

    def __init__(self, solver: Solver, workspace: Workspace, limits: Limits) -> None:
        self.solver, self.limits, self._workspace = solver, limits, workspace
        self._enclosure = Enclosure(solver, workspace, build.tools(solver))
        self._prepared = Preparer(solver, self._enclosure).prepare(solver)
        if solver.kind in ("file", "function") and not solver.is_edited:
            self._prepared = replace(self._prepared, log=workspace.folder() / "opened")
        self._session = Session(self._prepared, self._enclosure, limits)
        try:
            abilities = self._session.start(self._session.next_lineage())
        except CannotRun as error:
            raise CannotRun(self._import_fault(error.fault)) from None
        self.max_cells, self.uses_numba = abilities.max_cells, abilities.uses_numba
        self.compiler = (
            toolchain.description(self._prepared.library.parent) if self._prepared.library else ""
        )
        self.runners: dict[Mode, Runner] = {"call": Calls(self._session)}
        if abilities.has_batch:
            self.runners["batch"] = Batches(self._session)

    def screened(self, fresh_boards: int) -> Runner:
        return self.runners["call"]  # a call is as cheap as any screen

    def copier(self, mode: Mode, counts: Path | None = None) -> "ModuleCopier":
        if counts and not self._prepared.library:  # Python is traced as it stands
            traced = replace(self._prepared, log=None, counts=counts)
            return ModuleCopier(lambda _: traced, mode, self._enclosure, self.limits)

        def prepare(source: str) -> Prepared:
            return self._editor.prepare(self.edited(source))

        is_safe = may_run_edits(self.solver, self._workspace)
        return ModuleCopier(prepare if is_safe else None, mode, self._editor.enclosure, self.limits)

    def edited(self, source: str) -> Solver:
        return self._editor.solver.edited(source)

    def folder(self) -> Path:
        return self._editor.enclosure.folder()

    def stopwatch(self) -> "ModuleStopwatch":
        return ModuleStopwatch(self._session.fresh(logged=False), tuple(self.runners))

    def machine_trouble(self, fault: Fault) -> str | None:
        if fault.verdict == "memory" and fault.cause == "MemoryError" and system.system_limit("AS"):
            return "it ran out of memory under the system's own limit. See `ulimit -v`."
        if not (fault.may_be_innocent or fault.line is None):
            return None  # an exception in its own code
        control = Session(Prepared(_CONTROL), Enclosure(_CONTROL, self._workspace), self.limits)
        try:
            control.start(None)
        except CannotRun as error:
            return f"even a solver that is known to be right cannot run here: {error}"
        control.stop()
        return None

    def refusal(self, failed: Board, passed: Board | None) -> Fault | None:
        def refused_on(board: Board) -> list[str]:
            prepared = replace(self._prepared, log=self._workspace.folder() / "opened")
            runner = Calls(Session(prepared, self._enclosure, self.limits))
            runner.answer(Batch.from_boards([board]))
            runner.stop()
            return refused(prepared, self._enclosure)

        if not refused(self._prepared, self._enclosure):
            return None
        return refusals.unusual(refused_on(failed), refused_on(passed) if passed else [])

    def remarks(self, board: Board) -> Iterable[Remark]:
        return ()

    def opened(self) -> set[Path]:
        if library := self._prepared.library:
            return toolchain.dependencies(library.parent)
        return set(filter(self._enclosure.can_read, reads.logged(self._prepared.log).files))

    def withheld(self) -> list[str]:
        return withheld(self._prepared, self._enclosure)

    @property
    def started_a_process(self) -> bool:
        return reads.logged(self._prepared.log).started_a_process

    def stop(self) -> None:
        self._session.stop()

    @cached_property
    def _editor(self) -> Preparer:
        assert self.solver.snapshot
        edited = self.solver.edited(self.solver.snapshot.text)
        if self._enclosure.isolated:
            return Preparer(edited, self._enclosure)
        edited = with_what_it_read(edited, self.opened())
        return Preparer(edited, Enclosure(edited, self._workspace, build.tools(edited)))

    def _import_fault(self, fault: Fault) -> Fault:
        if fault.verdict in ("unavailable", "compile-error"):
            return fault
        if stopped := refusals.unusual(refused(self._prepared, self._enclosure), []):
            return refusals.with_sequel(stopped, fault)
        if trouble := self.machine_trouble(fault):
            return Fault("unavailable", trouble)
        verdict = "unavailable" if self.solver.kind == "plug-in" else fault.verdict
        return replace(
            fault, verdict=verdict, detail=f"while it was being imported:\n{fault.detail}"
        )


class ModuleCopier:
    """One worker loads each copy in turn."""

    def __init__(
        self,
        prepare: Callable[[str], Prepared] | None,
        mode: Mode,
        enclosure: Enclosure,
        limits: Limits,
    ) -> None:
        """With no `prepare`, it builds nothing."""
        self._prepare, self._mode, self._enclosure, self._limits = prepare, mode, enclosure, limits
        self._session: Session | None = None

    def build(self, sources: Sequence[str]) -> list[Trial | None]:
        if self._prepare is None:
            return [None] * len(sources)
        return [partial(self._trial, cache(partial(self._prepare, each))) for each in sources]

    def stop(self) -> None:
        if self._session:
            self._session.stop()
        self._session = None

    def _trial(self, prepare: Callable[[], Prepared], board: Board, seconds: float) -> int | Fault:
        try:
            prepared = prepare()
            if self._session is None:
                # Compiling each copy would take longer than interpreting it on a few small boards.
                new = Session(prepared, self._enclosure, self._limits, {"NUMBA_DISABLE_JIT": "1"})
                new.start(new.next_lineage())
                self._session = new
            # The worker stops a runaway by its processor time, so this limit is only a cap.
            request = ("trial", prepared, Batch.from_boards([board]), self._mode, seconds)
            outcome: Outcome = self._session.set_up(request, 0.3 + 2 * seconds)
        except CannotRun as error:
            if self._session and self._session.worker is None:
                self._session = None
            return error.fault
        return outcome.fault or int(outcome.answers[0])


class ModuleStopwatch:
    """Between samples the worker is stopped, so that its threads cannot disturb another solver."""

    def __init__(self, worker: Session, modes: Sequence[Mode]) -> None:
        self._session, self._modes = worker, modes
        self._libraries: tuple[str, ...] | None = None  # learnt from the first process

    def start(self, warm_up: Batch, cores: Set[int], group: int) -> Startup:
        """A fork's start-up is not the solver's, so it is not given."""
        lineage = None if self._libraries is None else Lineage(group, self._libraries)
        self._session.start(lineage)
        seconds = 4 * self._session.limits.seconds(warm_up.cells) + 2 * session.FIRST_CALL_SECONDS
        startup: Startup = self._session.set_up(("warm_up", warm_up), seconds)
        self._session.warm = {(mode, warm_up.cells) for mode in self._modes}
        if lineage is None:
            self._libraries = self._session.set_up(("abilities",), seconds).libraries
        assert self._session.worker
        system.pause(self._session.worker.pid)
        system.pin(self._session.worker.pid, cores)
        return Startup() if lineage and CAN_FORK else startup

    def time(self, batch: Batch, mode: Mode, seconds: float, *, weigh: bool = False) -> Outcome:
        outcome = self._session.solve(("time", batch, mode, weigh), batch, mode, seconds)
        if self._session.worker:
            system.pause(self._session.worker.pid)
        return outcome

    def stop(self) -> None:
        self._session.stop()
