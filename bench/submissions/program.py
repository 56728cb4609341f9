"""The runners of a program: how it is given its boards and limits, and its answers are read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bench.runners import refusals
from bench.runners.findings import OVER_LIMIT, Signature, fault_in, signature
from bench.runners.interface import (
    BatchResult,
    Fault,
    Limits,
    Runner,
    VariantBuilder,
    VariantRun,
    answer_each,
)
from bench.runners.sandbox import Sandbox
from bench.solvers.solver import Solver
from bench.submissions import drivers, judge
from bench.submissions.build import Build
from bench.submissions.languages import Command
from bench.submissions.launcher_handle import Launcher, ProcessExit
from generators import Batch, Board, reference
from generators.sites import Site, site_named

_SANITIZED_MARGIN = 4
FRESH_BOARDS = 10  # get a process each before any is screened
_WARM_SECONDS = 0.3  # a board that takes longer gets a process of its own


@dataclass(frozen=True)
class Program:
    solver: Solver
    build: Build  # the plain one
    sandbox: Sandbox

    @property
    def site(self) -> Site:
        return site_named(self.solver.site)

    def launcher(self, build: Build, server: Command = ()) -> Launcher:
        return Launcher(build, self.sandbox, server, self.site.has_answers_file)

    def run(
        self, launcher: Launcher, boards: list[Board], limits: Limits, *, as_file: bool = True
    ) -> ProcessExit:
        cells, command = boards[0].cells, launcher.build.command
        return launcher.run(
            with_memory(command, limits.megabytes(cells)) if self.build.unit else command,
            self.input(boards),
            self._seconds(cells, limits),
            limits.megabytes(cells) + self.build.runtime.more_megabytes,
            as_file=as_file,
        )

    def input(self, boards: list[Board]) -> str:
        if self.solver.driven:
            return drivers.driver_input(self.site, boards)
        return self.site.write(boards)

    def read_answers(
        self, ended: ProcessExit, boards: list[Board], limits: Limits
    ) -> list[int] | Fault:
        cells, driven = boards[0].cells, self.solver.driven
        if driven and ended.status:
            ended.stdout = ""  # the driver's answers to earlier boards
        allowed = self._seconds(cells, limits), limits.megabytes(cells)
        found = judge.read_output(ended, self.build.unit, allowed, len(boards), self.site.divider)
        if not isinstance(found, Fault):
            return found
        found = refusals.excuse(found, self.sandbox)
        return drivers.explain_fault(found) if driven else found

    def _seconds(self, cells: int, limits: Limits) -> float:
        runtime = self.build.runtime
        more = runtime.more_seconds if limits.time else runtime.judge_seconds
        return limits.seconds(cells) + more * limits.margin


def with_memory(command: Command, megabytes: int) -> Command:
    return tuple(word.replace("{memory}", str(megabytes)) for word in command)


class SeparateRunner:
    """Runs the program once for each board, as a judge does."""

    def __init__(self, program: Program, build: Build, limits: Limits) -> None:
        self._program, self._build, self.limits = program, build, limits
        self.launcher = program.launcher(build)

    @property
    def cost(self) -> int:
        return self._build.runtime.cost

    def answer(self, batch: Batch) -> BatchResult:
        exits = []

        def answer(board: Board) -> int | Fault:
            exits.append(self._program.run(self.launcher, [board], self.limits))
            found = self._program.read_answers(exits[-1], [board], self.limits)
            return found if isinstance(found, Fault) else found[0]

        return replace(
            answer_each(batch, answer),
            seconds=sum(ended.seconds for ended in exits),
            peak_bytes=max(ended.peak_bytes for ended in exits),
        )

    def fresh(self, limits: Limits | None = None) -> Self:
        return type(self)(self._program, self._build, limits or self.limits)

    def stop(self) -> None:
        self.launcher.stop()


class SanitizedRunner(SeparateRunner):
    """Runs the sanitized build for its faults. Only the plain build's answers are judged."""

    @property
    def cost(self) -> int:
        return 8

    def answer(self, batch: Batch) -> BatchResult:
        assert self._build.unit
        limits = self.limits.scaled(_SANITIZED_MARGIN)
        for at, board in enumerate(batch):
            ended = self._program.run(self.launcher, [board], limits)
            if fault := judge.read_sanitizer_report(ended, self._build.unit):
                return BatchResult(fault=replace(fault, at=at))
        return BatchResult()


class TogetherRunner(SeparateRunner):
    """Gives several boards to each process, after earlier ones that may be of another size."""

    _earlier: tuple[Board, ...] = ()  # those that last shared a process

    def answer(self, batch: Batch) -> BatchResult:
        most = self._program.site.most_together
        earlier = [Batch.from_boards([board]) for board in self._earlier]
        answers: list[int] = []
        fault, step = None, most // 2
        while len(answers) < len(batch) and not fault:
            own = list(batch[len(answers) : len(answers) + step])
            boards = [*self._earlier, *own][-most:]
            limits = self.limits.scaled(self.limits.margin * len(boards))
            ended = self._program.run(self.launcher, boards, limits)
            found = self._program.read_answers(ended, boards, self.limits)
            if not isinstance(found, Fault):
                answers += found[-len(own) :]
                self._earlier = tuple(boards)
            elif len(own) > 1:
                step = 1  # to learn which of them is to blame
            else:
                fault = replace(found, at=len(answers))
        return BatchResult(np.array(answers, np.int64), fault, earlier=earlier)

    def stop(self) -> None:
        self._earlier = ()
        super().stop()


@dataclass
class WarmState:
    """What all the warm runners of one program share."""

    source: str
    open_builder: Callable[[Limits], VariantBuilder]  # its runs fail whenever a real one might
    turns: Iterator[int]  # boards are screened once this has counted up to 0
    is_trusted: bool = True  # until it differs from a real run


class WarmRunner:
    """Answers most boards in a warm server. A fault counts only if a real run shows it too."""

    def __init__(self, state: WarmState, real: Runner) -> None:
        self._state, self._real, self.limits = state, real, real.limits
        self._builder = state.open_builder(real.limits)
        self._variant: VariantRun | None = None
        self._confirmed: set[Signature] = set()  # kinds of fault that a real run has shown too
        self._screened = 0

    @property
    def cost(self) -> int:
        return 1 if self._state.is_trusted else self._real.cost

    def answer(self, batch: Batch) -> BatchResult:
        self._screened = 0
        return replace(answer_each(batch, self._answer), screened=self._screened)

    def fresh(self, limits: Limits | None = None) -> "WarmRunner":
        return WarmRunner(self._state, self._real.fresh(limits))

    def stop(self) -> None:
        self._confirmed.clear()
        self._builder.stop()
        self._real.stop()

    def _answer(self, board: Board) -> int | Fault:
        if not self._state.is_trusted or next(self._state.turns) < 0:
            return self._answer_for_real(board)[0]
        seconds = min(_WARM_SECONDS, self.limits.seconds(board.cells))
        self._variant = self._variant or self._builder.build([self._state.source])[0]
        got = self._variant(board, seconds) if self._variant else Fault("unavailable")
        right = reference.answer(board)
        fault = fault_in(got, right)
        if fault is None or signature(fault) in self._confirmed:
            self._screened += 1
            return got

        really_got, took = self._answer_for_real(board)
        real = fault_in(really_got, right)
        if real and (signature(real), real.got) == (signature(fault), fault.got):
            self._confirmed.add(signature(fault))
        elif signature(fault) != OVER_LIMIT or took < seconds:  # or else the board is just slow
            self._state.is_trusted = False
        return really_got

    def _answer_for_real(self, board: Board) -> tuple[int | Fault, float]:
        outcome = self._real.answer(Batch.from_boards([board]))
        return outcome.fault or int(outcome.answers[0]), outcome.seconds
