"""Run a logging copy of a solver, and sort what it logs into events."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from bench.diagnose.logs import ValueLog
from bench.diagnose.steps import places
from bench.runners.interface import Fault, LoadedSolver
from bench.submissions import syntax
from bench.submissions.syntax import Tree
from generators import Board, reference
from generators.rules import FACES

NEVER = 10**9


@dataclass(frozen=True)
class Event:
    """One use of a place."""

    time: int
    values: tuple[int | None, ...]  # of its operands
    turns: tuple[int, ...]  # that each loop which may count levels has begun


@dataclass
class Trace:
    board: Board
    got: int | Fault
    events: defaultdict[int, list[Event]] = field(default_factory=lambda: defaultdict(list))
    tests: list[tuple[int, int, int | None]] = field(default_factory=list)  # time, probe, value
    answer_line: int | None = None  # that returns the answer, or else prints it

    def __post_init__(self) -> None:
        """Work out the fewest rolls after which a right search rests, or lands, on each cell."""
        self.jumps, self.expected = self.board.jumps, reference.answer(self.board)
        self.rests, self.lands, queue = {1: 0}, dict[int, int](), [1]
        for cell in queue:
            for lands, rests in self.rolls_from(cell):
                self.lands.setdefault(lands, self.rests[cell] + 1)
                if rests not in self.rests:
                    self.rests[rests] = self.rests[cell] + 1
                    queue.append(rests)

    def rolls_from(self, cell: int) -> list[tuple[int, int]]:
        """Where each face lands, and where it comes to rest."""
        reach = range(cell + 1, min(cell + FACES, self.board.cells) + 1)
        return [(lands, self.jumps.get(lands, lands)) for lands in reach]

    def soonest(self, cell: int) -> int:
        return min(self.rests.get(cell, NEVER), self.lands.get(cell, NEVER))


class StepRecorder:
    def __init__(self, loaded: LoadedSolver, tree: Tree, folder: Path) -> None:
        self.places, levels = list(places.places(tree)), list(places.levels(tree))
        self._slots = [
            (number, at)
            for number, place in enumerate(self.places)
            for at in range(len(place.operands))
        ]
        self._levels = len(levels)
        operands = [operand for place in self.places for operand in place.operands]
        self._nodes = [*operands, *levels, *places.tested(tree)]
        self._first_answer = len(self._nodes)
        self._nodes += places.answers(tree)
        self._logging = ValueLog(loaded, tree, self._nodes, folder)

    def run(self, board: Board) -> Trace:
        got, log = self._logging.run(board)
        trace, turns = Trace(board, got), [0] * self._levels
        pending: defaultdict[int, dict[int, int | None]] = defaultdict(dict)
        printed = None
        for time, (probe, value) in enumerate(log):
            if syntax.is_statement(node := self._nodes[probe]) and probe >= self._first_answer:
                printed = syntax.line(node)
                continue
            # A helper may return the same number by chance, so only the very last value counts.
            trace.answer_line = None
            if probe >= self._first_answer:
                trace.answer_line = syntax.line(node) if value == got else None
            elif probe >= len(self._slots) + self._levels:
                trace.tests.append((time, probe, value))
            elif probe >= len(self._slots):
                turns[probe - len(self._slots)] += 1
            else:
                number, at = self._slots[probe]
                pending[number][at] = value
                if len(pending[number]) == len(self.places[number].operands):
                    values = tuple(value for _, value in sorted(pending.pop(number).items()))
                    trace.events[number].append(Event(time, values, tuple(turns)))
        trace.answer_line = trace.answer_line or printed
        return trace

    def line_of(self, probe: int) -> int:
        return syntax.line(self._nodes[probe])

    def close(self) -> None:
        self._logging.close()
