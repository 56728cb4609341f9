"""Compare a solver's answers with the right ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bench.boards.chunks import Chunk
from bench.results.schema import Mode
from bench.runners.interface import OVER_A_LIMIT, BatchResult, Fault, Runner
from generators import Batch, Board, reference
from generators.rules import Numbers

AnsweredBoard = tuple[Board, int, int]  # a board, the solver's answer and the right one
Signature = tuple[object, ...]
OVER_LIMIT: Signature = ("over a limit",)


@dataclass(frozen=True)
class Finding:
    """A fault on a known board, not yet confirmed."""

    fault: Fault
    mode: Mode
    chunk: Chunk
    batch: Batch
    earlier: Sequence[Batch] = ()  # what the same process answered before

    @property
    def board(self) -> Board:
        return self.batch[self.fault.at]


def signature(fault: Fault) -> Signature:
    """A key that is equal for two cases of one fault. Time and memory limits count as one."""
    if fault.verdict in OVER_A_LIMIT:
        return OVER_LIMIT
    # A `void main` exits with whatever number was at hand.
    return fault.verdict, re.sub(r"\d+", "", fault.cause), fault.line


def mismatches(outcome: BatchResult, expected: Numbers) -> Numbers:
    return np.flatnonzero(outcome.answers != expected[: len(outcome.answers)])


def first_fault(outcome: BatchResult, expected: Numbers) -> Fault | None:
    """The first wrong answer, or else whatever stopped the solver."""
    if len(wrong := mismatches(outcome, expected)):
        return Fault("wrong", got=int(outcome.answers[wrong[0]]), at=int(wrong[0]))
    return outcome.fault


def fault_in(got: int | Fault, expected: int) -> Fault | None:
    if isinstance(got, Fault):
        return got
    return None if got == expected else Fault("wrong", got=got)


def fault_on(board: Board, runner: Runner) -> Fault | None:
    batch = Batch.from_boards([board])
    return first_fault(runner.answer(batch), reference.answers(batch))
