"""A workload's boards in order. Each solver goes along them at its own pace."""

from array import array
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np

from bench.boards.chunks import CaseChunk
from bench.boards.workload import Slice, Workload
from bench.system import machine
from generators import Batch, reference
from generators.rules import Numbers

# Fewer cells in all are not worth a thread, and a larger board leaves no memory for another.
_FEWEST_CELLS_SHARED, _LARGEST_BOARD_SHARED = 200_000, 1_000_000


class BoardSequence:
    """Keeps the right answers, which cost far more than the boards, for the solvers that lag."""

    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self._answers = array("q")

    def slices(self, start: int, count: int, size: int) -> list[Slice]:
        """So many boards from `start` on, cut into slices. The user's cases are given whole."""
        if cases := self._workload.cases:
            return [Slice.of(CaseChunk(cases[at : at + size])) for at in range(0, len(cases), size)]
        whole = self._workload.timed(start, count)
        batch = whole.generate()
        if (known := len(self._answers) - start) < count:
            self._answers.extend(_answers(batch[known:]).tolist())
        expected = np.array(self._answers[start : start + count])
        return [
            Slice(
                replace(whole, start=whole.start + at, count=size),
                batch[at : at + size],
                expected[at : at + size],
            )
            for at in range(0, count, size)
        ]


def _answers(batch: Batch) -> Numbers:
    """The right answers, worked out on every core. No solver is running meanwhile."""
    if batch.cells * len(batch) < _FEWEST_CELLS_SHARED or batch.cells > _LARGEST_BOARD_SHARED:
        return reference.answers(batch)
    step = -(-len(batch) // _threads())
    with ThreadPoolExecutor(_threads()) as pool:
        parts = (batch[at : at + step] for at in range(0, len(batch), step))
        return np.concatenate(list(pool.map(reference.answers, parts)))


@cache
def _threads() -> int:
    return min(4, machine.cores())
