"""Run a logging variant of a solver, and sort what it logs into events."""

from collections import defaultdict
from dataclasses import dataclass

from bench.diagnose.plain_search import PlainSearch
from bench.diagnose.probes import Instrumented
from bench.diagnose.steps import places
from bench.runners.interface import Fault, LoadedSolver
from bench.submissions import syntax
from bench.submissions.syntax import Tree
from generators import Board, reference

NEVER = 10**9


@dataclass(frozen=True)
class Event:
    """One use of a place."""

    time: int
    values: tuple[int | None, ...]  # of its operands
    turns: tuple[int, ...]  # that each loop which may count levels has begun


class Trace(PlainSearch):
    """What a solver did on one board, beside what a plain search does there."""

    def __init__(self, board: Board, got: int | Fault) -> None:
        super().__init__(board)
        self.got, self.expected = got, reference.answer(board)
        self.events: defaultdict[int, list[Event]] = defaultdict(list)  # by place
        self.tests: list[tuple[int, int, int | None]] = []  # time, probe and value
        self.answer_line: int | None = None  # that returns the answer, or else prints it

    def soonest(self, cell: int) -> int:
        """The fewest rolls after which one can be on the cell, if only to jump on."""
        return min(self.rests.get(cell, NEVER), self.lands.get(cell, NEVER))


class StepRecorder:
    def __init__(self, loaded: LoadedSolver, tree: Tree) -> None:
        self.places, levels = list(places.find_places(tree)), list(places.level_nodes(tree))
        self._slots = [
            (number, at)
            for number, place in enumerate(self.places)
            for at in range(len(place.operands))
        ]
        self._levels = len(levels)
        operands = [operand for place in self.places for operand in place.operands]
        self._nodes = [*operands, *levels, *places.tested_nodes(tree)]
        self._first_answer = len(self._nodes)
        self._nodes += places.answer_nodes(tree)
        self._variant = Instrumented(loaded, tree, self._nodes)

    def run(self, board: Board) -> Trace:
        got, log = self._variant.log(board)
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
        self._variant.close()
