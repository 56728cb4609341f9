"""The worker, which calls and times a module solver. Its requests and replies are pickled."""

import faulthandler
import gc
import mmap
import os
import pickle
import reprlib
import sys
import tempfile
import timeit
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from bench import system
from bench.formatting import one_line
from bench.results.schema import Mode
from bench.runners.interface import BatchResult, CannotRun, Fault, Startup
from bench.runners.worker import audit
from bench.runners.worker.compiling import count_compilations
from bench.runners.worker.entry_points import Abilities, WorkerSpec, load_functions
from bench.runners.worker.timer import Timer
from bench.runners.worker.tracer import Tracer
from bench.system import landlock
from generators import Batch, Board

_WARM_UP_SECONDS = 150e-6
_PLAIN_TYPES = {int, np.int64, np.int32}
_SLOW_LIBRARIES = {"numba", "llvmlite", "scipy"}
# Before any solver is loaded. The kinds are apart, since a fork maps its parent's files only as it
# uses them.
_BARE_BYTES = {kind: system.resident(kind) for kind in ("RssAnon", "RssFile")}


class _Worker:
    """Each public method answers one kind of request."""

    def __init__(self, progress: memoryview) -> None:
        self.progress = progress  # the board in hand, for the harness to read if this process dies
        self.peak_control = system.peak_control()
        self.warm_ups: dict[Mode, Batch] = {}

    def enter(self, spec: WorkerSpec, env: dict[str, str], rules: landlock.Rules | None) -> None:
        """Take on the surroundings that the solver is to have. This is always the first request."""
        os.environ.clear()
        os.environ.update(env)
        tempfile.tempdir = None
        log = spec.log and os.open(spec.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        if rules:
            landlock.confine(rules)
        if log:
            tree = spec.solver.old_tree
            audit.start_logging(log, tree.copy if tree else None)

    def load(self, spec: WorkerSpec) -> Abilities | Fault:
        self.spec: WorkerSpec | None = None
        began, env = perf_counter(), dict(os.environ)
        try:
            self.solver = load_functions(spec)
        except CannotRun as error:
            return error.fault
        self.import_seconds, self.spec = perf_counter() - began, spec
        self.tracer = Tracer(spec.counts, self.solver.filename) if spec.counts else None
        self.sets_variables = dict(os.environ) != env  # which a library may read as it loads
        return self.abilities()

    def abilities(self) -> Abilities:
        slow = tuple(name for name in sys.modules if name.partition(".")[0] in _SLOW_LIBRARIES)
        has_batch = self.solver.solve_batch is not None
        return Abilities(
            has_batch, "numba" in slow, self.solver.max_cells, None if self.sets_variables else slow
        )

    def answer(self, batch: Batch, mode: Mode) -> BatchResult:
        """Answer one board at a time, even with `solve_batch`, so that a fault has its board."""
        answers: list[object] = []
        try:
            for at, board in enumerate(batch):
                self.progress[0] = at
                if mode == "call":
                    answers.append(self.solver.solve(board))
                elif fault := (one := self.sample(batch[at : at + 1], mode)).fault:
                    return _outcome(answers, fault)
                else:
                    answers.append(one.answers[0])
        except BaseException as error:
            return _outcome(answers, self.solver.fault(error))
        return _outcome(answers)

    def run_variant(
        self, spec: WorkerSpec, batch: Batch, mode: Mode, seconds: float
    ) -> BatchResult:
        """Load an edited solver and answer, stopping a runaway without losing the process."""
        if spec != self.spec and isinstance(loaded := self.load(spec), Fault):
            return BatchResult(fault=loaded)
        try:
            system.interrupt_after(seconds)
            if self.tracer:
                self.tracer.start()
            outcome = self.answer(batch, mode)
            system.interrupt_after(0)
        except KeyboardInterrupt:
            return BatchResult(fault=Fault("timeout"))
        finally:
            if self.tracer:
                self.tracer.stop()
        if outcome.fault and outcome.fault.cause == KeyboardInterrupt.__name__:
            return BatchResult(fault=Fault("timeout"))
        return outcome

    def warm_up(self, boards: Batch) -> Startup | Fault:
        """Make the first calls, which compile whatever is compiled late."""
        modes: list[Mode] = ["call", "batch"] if self.solver.solve_batch else ["call"]
        seconds = self.import_seconds
        for mode in modes:
            first, again = (self.sample(boards[at : at + 1], mode) for at in (0, 1))
            if fault := first.fault or again.fault:
                return fault
            seconds += max(0, first.seconds - again.seconds)
            if again.seconds < 20 * _WARM_UP_SECONDS:  # a slow solver does not notice a cold start
                self.warm_ups[mode] = boards
        gc.collect()
        gc.freeze()  # so that no sample pays to scan the libraries' objects
        return Startup(seconds, _bytes_gained(), self._overhead(list(boards) * 8))

    def _overhead(self, boards: list[Board]) -> float | None:
        if (idle_call := self.solver.idle_call) is None:
            return None
        return min(timeit.repeat(lambda: list(map(idle_call, boards)), number=1)) / len(boards)

    def refill_caches(self, mode: Mode) -> Fault | None:
        """Win back the processor's caches from whichever solver ran last.

        The timed boards are sent only after this, so the solver cannot work on them here.
        """
        boards, until = self.warm_ups.get(mode), perf_counter() + _WARM_UP_SECONDS
        try:
            while boards and perf_counter() < until:
                if mode == "batch" and self.solver.solve_batch:
                    self.solver.solve_batch(boards)
                    continue
                for board in boards:
                    self.solver.solve(board)
                    if perf_counter() > until:
                        break
        except BaseException as error:
            return self.solver.fault(error)
        return None

    def time(self, batch: Batch, mode: Mode, weigh: bool) -> BatchResult:
        """Take one sample. With `weigh`, measure its peak memory too."""
        if not weigh:
            return self.sample(batch, mode)
        before = self.peak_control and system.reset_peak(self.peak_control)
        outcome = self.sample(batch, mode)
        if not (before and (peak := system.resident("VmHWM"))):
            return outcome
        children = system.bytes_of_descendants(os.getpid())
        return replace(outcome, peak_bytes=max(0, peak - before) + children)

    def time_last(self, batch: Batch) -> BatchResult:
        """Time each call alike, so that the timer's own code is warm, and report the last."""
        answers: list[object] = []
        solve, seconds = self.solver.solve, 0.0
        try:
            for at, board in enumerate(list(batch)):
                self.progress[0] = at
                timer = Timer()
                answer = solve(board)
                seconds = timer.seconds()
                answers.append(answer)
        except BaseException as error:
            return _outcome(answers, self.solver.fault(error))
        return replace(_outcome(answers), seconds=seconds)

    def sample(self, batch: Batch, mode: Mode) -> BatchResult:
        """Call the solver on the boards, with the timer running around those calls alone."""
        boards = list(batch) if mode == "call" else []
        answers: list[object] = []
        try:
            if mode == "batch" and self.solver.solve_batch:
                timer = Timer()
                given = _worked_out(self.solver.solve_batch(batch))
                seconds = timer.seconds()
                return replace(_batch_outcome(given, len(batch)), seconds=seconds)
            timer = Timer()
            answers.extend(map(self.solver.solve, boards))
            answers = _plain_integers(answers)
            seconds = timer.seconds()
        except BaseException as error:
            return _outcome(answers, self.solver.fault(error))
        if len(answers) < len(boards):  # map takes a StopIteration for the end
            fault = Fault("crash", "solve raised StopIteration", cause="StopIteration")
            return _outcome(answers, fault)
        return replace(_outcome(answers), seconds=seconds)


def _bytes_gained() -> int | None:
    gains = [
        max(0, (system.resident(kind) or 0) - bare) for kind, bare in _BARE_BYTES.items() if bare
    ]
    return sum(gains) if gains else None


def _worked_out(given: object) -> object:
    """A copy of a batch's answers, so that no work on them can be left for after the timer."""
    if type(given) is np.ndarray and given.dtype.kind == "i":
        return given.copy()
    is_one_value = isinstance(given, np.ndarray) and given.ndim != 1
    return (
        _plain_integers(list(given)) if isinstance(given, Iterable) and not is_one_value else given
    )


def _plain_integers(values: list[object]) -> list[object]:
    """Convert the answers to plain ints, since a subclass could put off its work till later."""
    if set(map(type, values)) <= _PLAIN_TYPES:
        return values
    return [
        int(v) if isinstance(v, int | np.integer) and not isinstance(v, bool) else v for v in values
    ]


def _bad_output(detail: str, got: str) -> Fault:
    return Fault("wrong", detail, got, cause="bad output")


def _batch_outcome(given: object, boards: int) -> BatchResult:
    if not (isinstance(given, list) or (isinstance(given, np.ndarray) and given.ndim == 1)):
        return _outcome([], _bad_output("solve_batch must return a sequence", _shown(given)))
    if len(given) != boards:
        detail = f"solve_batch must return one answer for each board, and it was given {boards}"
        return _outcome([], _bad_output(detail, f"{len(given)} answers"))
    if isinstance(given, np.ndarray) and given.dtype.kind == "i":
        return BatchResult(np.array(given, np.int64))
    return _outcome(list(given))


def _outcome(values: list[object], fault: Fault | None = None) -> BatchResult:
    """The values up to the first that is no integer. Any fault falls on the board after them."""
    for at, value in enumerate(values):
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        if not (whole and -(2**63) <= int(value) < 2**63):  # type: ignore[call-overload]
            detail = "the answer is absurdly large" if whole else "the answer must be an int"
            values, fault = values[:at], _bad_output(detail, _shown(value))
            break
    return BatchResult(np.array(values, np.int64), fault and replace(fault, at=len(values)))


def _shown(value: object) -> str:
    try:
        return one_line(reprlib.repr(value))
    except ValueError:  # an int of thousands of digits
        return f"<{type(value).__name__}>"


def main(folder: str) -> None:
    # The pipes move aside, so that a solver that prints or reads touches only the null device.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in 0, 1, 2:
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    system.forbid_core_dumps()
    system.adopt_orphans()

    def reply(message: object) -> None:
        replies.write(pickle.dumps(message, protocol=5))
        replies.flush()

    with Path(folder, "stack").open("a") as log, Path(folder, "progress").open("r+b") as shared:
        faulthandler.enable(log, all_threads=False)
        system.show_stack_when_asked(log)
        progress = memoryview(mmap.mmap(shared.fileno(), 0)).cast("q")
        count_compilations(progress[1:])
        worker = _Worker(progress)
        while True:
            method, *arguments = pickle.load(requests)
            reply(getattr(worker, method)(*arguments))
