"""The process that holds a module solver. It reads pickled requests and writes pickled replies."""

import faulthandler
import gc
import mmap
import os
import pickle
import reprlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from bench.results.schema import Mode
from bench.runners import posix
from bench.runners.compiling import count_compilations
from bench.runners.interface import CannotRun, Fault, Outcome, Solver, Startup
from bench.runners.loading import load, own_traceback
from bench.wording import one_line
from generators import Batch

_REHEARSAL_SECONDS = 150e-6


class _Worker:
    def __init__(self, solver: Solver, progress: memoryview) -> None:
        self.progress = progress  # the board in hand, for the harness to read if this process dies
        self.bare_bytes = posix.resident("VmRSS")
        began = perf_counter()
        self.solver = load(solver)
        self.import_seconds = perf_counter() - began
        self.rehearsals: dict[Mode, Batch] = {}

    def answer(self, batch: Batch, mode: Mode, singly: bool) -> Outcome:
        """With `singly`, `solve_batch` gets one board at a time."""
        if mode == "batch" and not singly:
            return self._sample(batch, mode)
        answers: list[object] = []
        try:
            for at, board in enumerate(batch):
                self.progress[0] = at
                if mode == "call":
                    answers.append(self.solver.solve(board))
                elif fault := (one := self._sample(batch[at : at + 1], mode)).fault:
                    return _outcome(answers, fault)
                else:
                    answers.append(one.answers[0])
        except BaseException as error:
            return _outcome(answers, _raised(error))
        return _outcome(answers)

    def rehearse(self, rehearsal: Batch) -> Startup:
        """Make the first calls, which compile whatever is compiled late."""
        modes: list[Mode] = ["call", "batch"] if self.solver.solve_batch else ["call"]
        seconds = self.import_seconds
        for mode in modes:
            first, again = (self._sample(rehearsal[at : at + 1], mode).seconds for at in (0, 1))
            seconds += max(0, first - again)
            if again < 20 * _REHEARSAL_SECONDS:  # a slow solver does not notice a cold start
                self.rehearsals[mode] = rehearsal
        gc.collect()
        gc.freeze()  # so that no sample pays to scan the libraries' objects
        loaded = posix.resident("VmRSS")
        return Startup(
            seconds, max(0, loaded - self.bare_bytes) if loaded and self.bare_bytes else None
        )

    def time(self, batch: Batch, mode: Mode, weigh: bool) -> Outcome:
        if not weigh:
            return self._sample(batch, mode, self.rehearsals.get(mode))
        before = posix.reset_peak()
        outcome = self._sample(batch, mode)
        peak = posix.resident("VmHWM")
        return replace(outcome, peak_bytes=max(0, peak - before) if before and peak else None)

    def _sample(self, batch: Batch, mode: Mode, rehearsal: Batch | None = None) -> Outcome:
        boards = list(batch) if mode == "call" else []
        if rehearsal:
            self._warm_up(rehearsal, mode)
        answers: list[object] = []
        try:
            if mode == "batch" and self.solver.solve_batch:
                began = perf_counter()
                given = self.solver.solve_batch(batch)
                if isinstance(given, Iterable) and not isinstance(given, np.ndarray | list):
                    given = list(given)  # a generator does its work here, inside the timer
                seconds = perf_counter() - began
                return replace(_batch_outcome(given, len(batch)), seconds=seconds)
            began = perf_counter()
            answers.extend(map(self.solver.solve, boards))
            seconds = perf_counter() - began
        except BaseException as error:
            return _outcome(answers, _raised(error))
        if len(answers) < len(boards):  # map takes a StopIteration for the end
            return _outcome(answers, Fault("crash", "solve raised StopIteration"))
        return replace(_outcome(answers), seconds=seconds)

    def _warm_up(self, rehearsal: Batch, mode: Mode) -> None:
        """Win back the processor's caches from whichever solver ran last."""
        until = perf_counter() + _REHEARSAL_SECONDS
        with suppress(BaseException):
            while perf_counter() < until:
                if mode == "batch" and self.solver.solve_batch:
                    self.solver.solve_batch(rehearsal)
                    continue
                for board in rehearsal:
                    self.solver.solve(board)
                    if perf_counter() > until:
                        break


def _raised(error: BaseException) -> Fault:
    return Fault("memory" if isinstance(error, MemoryError) else "crash", own_traceback(error))


def _batch_outcome(given: object, boards: int) -> Outcome:
    if not (isinstance(given, list) or (isinstance(given, np.ndarray) and given.ndim == 1)):
        return _outcome([], Fault("wrong", "solve_batch must return a sequence", _shown(given)))
    if len(given) != boards:
        detail = f"solve_batch must return one answer a board, and it was given {boards}"
        return _outcome([], Fault("wrong", detail, f"{len(given)} answers"))
    if isinstance(given, np.ndarray) and given.dtype.kind == "i":
        return Outcome(np.array(given, np.int64))
    return _outcome(list(given))


def _outcome(values: list[object], fault: Fault | None = None) -> Outcome:
    """The values up to the first that is no integer. Any fault falls on the board after them."""
    for at, value in enumerate(values):
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        if not (whole and -(2**63) <= int(value) < 2**63):  # type: ignore[call-overload]
            detail = "the answer is absurdly large" if whole else "the answer must be an int"
            values, fault = values[:at], Fault("wrong", detail, _shown(value))
            break
    return Outcome(np.array(values, np.int64), fault and replace(fault, at=len(values)))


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
    posix.forbid_core_dumps()

    def reply(message: object) -> None:
        replies.write(pickle.dumps(message, protocol=5))
        replies.flush()

    with Path(folder, "stack").open("a") as log, Path(folder, "progress").open("r+b") as shared:
        faulthandler.enable(log, all_threads=False)
        posix.show_stack_when_asked(log)
        progress = memoryview(mmap.mmap(shared.fileno(), 0)).cast("q")
        count_compilations(progress[1:])
        try:
            worker = _Worker(pickle.load(requests), progress)
        except CannotRun as error:
            reply(error.fault)
            return
        reply((worker.solver.solve_batch is not None, worker.solver.max_cells))
        while True:
            method, *arguments = pickle.load(requests)
            reply(getattr(worker, method)(*arguments))
