"""Hold a solver's outcome against the right answers."""

from dataclasses import dataclass

import numpy as np

from bench.check.plan import Chunk
from bench.results.schema import Mode
from bench.runners.interface import Fault, Outcome, Runner
from generators import Batch, Board, reference
from generators.rules import Numbers


@dataclass(frozen=True)
class Finding:
    """A fault on a known board, not yet confirmed."""

    fault: Fault
    mode: Mode
    chunk: Chunk
    batch: Batch

    @property
    def board(self) -> Board:
        return self.batch[self.fault.at]


def mismatches(outcome: Outcome, expected: Numbers) -> Numbers:
    return np.flatnonzero(outcome.answers != expected[: len(outcome.answers)])


def first_fault(outcome: Outcome, expected: Numbers) -> Fault | None:
    """The first wrong answer, or else whatever stopped the solver."""
    if len(wrong := mismatches(outcome, expected)):
        return Fault("wrong", got=int(outcome.answers[wrong[0]]), at=int(wrong[0]))
    return outcome.fault


def fault_on(board: Board, runner: Runner, mode: Mode) -> Fault | None:
    batch = Batch.from_boards([board])
    return first_fault(runner.answer(batch, mode), reference.answers(batch))
