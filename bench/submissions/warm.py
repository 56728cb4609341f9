"""Answer most boards in a warm process, and let only a real one show a fault."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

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
from generators import Batch, Board, reference

FRESH_BOARDS = 10  # get a process each before any is screened
_WARM_SECONDS = 0.3  # a board that takes longer gets a process of its own


@dataclass
class WarmState:
    """What all the screened runners of one program share."""

    source: str
    open_builder: Callable[[Limits], VariantBuilder]  # its trials fail whenever a real run might
    turns: Iterator[int]  # boards are screened once this has counted up to 0
    is_trusted: bool = True  # until it differs from a real run


class WarmRunner:
    def __init__(self, screen: WarmState, real: Runner) -> None:
        self._screen, self._real, self.limits = screen, real, real.limits
        self._builder = screen.open_builder(real.limits)
        self._variant: VariantRun | None = None
        self._confirmed: set[Signature] = set()  # kinds of fault that a real run has shown too
        self._screened = 0

    @property
    def cost(self) -> int:
        return 1 if self._screen.is_trusted else self._real.cost

    def answer(self, batch: Batch) -> BatchResult:
        self._screened = 0
        return replace(answer_each(batch, self._answer), screened=self._screened)

    def fresh(self, limits: Limits | None = None) -> "WarmRunner":
        return WarmRunner(self._screen, self._real.fresh(limits))

    def stop(self) -> None:
        self._confirmed.clear()
        self._builder.stop()
        self._real.stop()

    def _answer(self, board: Board) -> int | Fault:
        if not self._screen.is_trusted or next(self._screen.turns) < 0:
            return self._answer_for_real(board)[0]
        seconds = min(_WARM_SECONDS, self.limits.seconds(board.cells))
        self._variant = self._variant or self._builder.build([self._screen.source])[0]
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
            self._screen.is_trusted = False
        return really_got

    def _answer_for_real(self, board: Board) -> tuple[int | Fault, float]:
        outcome = self._real.answer(Batch.from_boards([board]))
        return outcome.fault or int(outcome.answers[0]), outcome.seconds
