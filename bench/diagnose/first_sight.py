"""Time single boards as a solver would really meet them: once, and after other boards.

To repeat a board would let a cache answer it, and would teach the processor its branches.
"""

from functools import partial

import numpy as np

from bench.boards.chunks import Case, GeneratedChunk
from bench.boards.workload import warm_up_boards
from bench.runners.findings import Finding, first_fault
from bench.runners.interface import CannotRun, LoadedSolver, usual_mode
from bench.runners.retry import retry_if_flaky
from generators import Batch, Board, reference

_RUN_UP_SECONDS = 300e-6
_MOST_IN_A_RUN_UP, _MOST_CELLS_IN_A_RUN_UP = 256, 400_000
_FIRST_OF_THE_RUN_UP = 10**6  # in the uniform family, clear of the boards that are timed


class SolverFailed(Exception):
    """The solver, or its baseline, failed on a board of the search."""

    def __init__(self, loaded: LoadedSolver, finding: Finding) -> None:
        self.loaded, self.finding = loaded, finding


class FirstSight:
    """One solver's process. The caller must not give it a board twice without a restart."""

    def __init__(self, loaded: LoadedSolver, cells: int, seed: int) -> None:
        self._loaded, self._stopwatch = loaded, loaded.stopwatch()
        self._warm_up = warm_up_boards(cells, seed).batch
        count = max(2, min(_MOST_IN_A_RUN_UP, _MOST_CELLS_IN_A_RUN_UP // cells))
        chunk = GeneratedChunk("uniform", cells, seed, "contest", _FIRST_OF_THE_RUN_UP, count)
        others, self._their_answers = chunk.load()
        self._others = list(others)
        self._run_up: int | None = None if loaded.in_process else 0  # how many of them

    def restart(self, group: int) -> None:
        retry_if_flaky(partial(self._stopwatch.start, self._warm_up, frozenset(), group))
        if self._loaded.in_process:  # a solver may load more code at a new size
            self._time(self._others[0], 0)
        if self._run_up is None:
            seconds = self._time(self._others[1], 0)
            self._run_up = min(len(self._others), int(_RUN_UP_SECONDS / seconds))

    def seconds(self, board: Board) -> float:
        """Raises SolverFailed at a wrong answer, a crash or a limit."""
        return self._time(board, self._run_up or 0)

    def stop(self) -> None:
        self._stopwatch.stop()

    def _time(self, board: Board, run_up: int) -> float:
        batch = Batch.from_boards([*self._others[:run_up], board])
        expected = np.append(self._their_answers[:run_up], reference.answer(board))
        outcome = retry_if_flaky(partial(self._stopwatch.time_last, batch))
        if fault := first_fault(outcome, expected):
            if fault.verdict == "unavailable":
                raise CannotRun(fault)
            case = Case(batch[fault.at], "a board of the search", "search")
            finding = Finding(fault, usual_mode(self._loaded), case, batch, outcome.earlier)
            raise SolverFailed(self._loaded, finding)
        return max(1e-12, outcome.seconds)
