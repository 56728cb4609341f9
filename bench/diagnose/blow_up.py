"""Find the line of a search that runs without end, by counting.

A copy of the source gets a counter on each suspect line. The first to reach a cap ends the program,
with an exit status that says which it was. Unlike the clock, that gives the same result every time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from tree_sitter import Node

from bench.runners.interface import Fault, LoadedSolver, VariantRun, usual_mode
from bench.submissions import syntax
from bench.submissions.languages import tree_of
from bench.submissions.syntax import Tree, text
from generators import Board

Kind = Literal["queue", "call", "loop"]

_SECONDS = 2  # for reaching a cap, which takes a tenth of that
_LOW_CAP = 20_000  # for a program that slows down as its queue grows
_MOST_LINES = 12
_FIRST_STATUS = 70


@dataclass(frozen=True)
class _Counter:
    statement: str
    cap: int
    definitions: str = ""  # for the end of the file


_C_COUNTER = _Counter(
    "static long ladderbench_count; if (++ladderbench_count > {cap}) __builtin_exit({status});",
    10_000_000,
)
_COUNTERS = {
    "Python": _Counter(
        "(next(globals().setdefault('_count{status}', iter(range(1, {cap} + 1))), 0)"
        " or __import__('sys').exit({status}))",
        200_000,
    ),
    "C": _C_COUNTER,
    "C++": _C_COUNTER,
    "Java": _Counter(
        "if (++LadderbenchCount.of[{status}] > {cap}) System.exit({status});",
        2_000_000,
        "\nclass LadderbenchCount { static long[] of = new long[128]; }",
    ),
    "JavaScript": _Counter(
        "if ((ladderbenchCount.n{status} = (ladderbenchCount.n{status} | 0) + 1) > {cap})"
        " process.exit({status});",
        500_000,
        "\nfunction ladderbenchCount() {}",
    ),
}


@dataclass(frozen=True)
class HotLine:
    line: int
    kind: Kind
    cap: int
    status: int
    variant: VariantRun

    def reaches_cap(self, board: Board) -> bool:
        return _status(self.variant, board) == self.status


@contextmanager
def hot_line(loaded: LoadedSolver, board: Board) -> Iterator[HotLine | None]:
    """The line that runs most often on this board, if it runs far too often."""
    if (tree := tree_of(loaded.solver.snapshot)) is None:
        yield None
        return
    builder = loaded.variant_builder(usual_mode(loaded))
    counted = [
        (suspects[:_MOST_LINES], cap)
        for suspects in (list(_queueing(tree)), list(_open_ended_loops(tree)))
        for cap in (_COUNTERS[tree.language].cap, _LOW_CAP)
        if suspects and cap >= 50 * board.cells
    ]
    try:
        variants = builder.build([_with_counters(tree, *each) for each in counted])
        yield next(
            (
                HotLine(syntax.line(node), kind, cap, status, variant)
                for (suspects, cap), variant in zip(counted, variants, strict=True)
                if variant and (status := _status(variant, board))
                for number, (node, kind) in enumerate(suspects, _FIRST_STATUS)
                if number == status
            ),
            None,
        )
    finally:
        builder.stop()


def _status(variant: VariantRun, board: Board) -> int | None:
    found = variant(board, _SECONDS)
    return found.status if isinstance(found, Fault) else None


def _queueing(tree: Tree) -> Iterator[tuple[Node, Kind]]:
    """Statements that add to a queue or call their own function, but not those inside a `push`."""
    adding = []
    for node in tree.of_type({"expression_statement", "return_statement"}):
        function = syntax.function_name(syntax.enclosing(node, syntax.FUNCTIONS))
        if any(each.type in syntax.FUNCTIONS for each in syntax.walk(node)):
            continue
        if function and function in (name for _, name in syntax.calls(node)):
            yield node, "call"
        elif syntax.ENQUEUE.search(text(node)) and not syntax.ENQUEUE.search(f"{function}("):
            adding.append(node)
    drained = syntax.drained(tree.root)
    queues = [node for node in adding if drained & {owner for owner, _ in syntax.calls(node)}]
    yield from ((node, "queue") for node in queues or adding)


def _open_ended_loops(tree: Tree) -> Iterator[tuple[Node, Kind]]:
    """The loop over six faces runs more often than the one around it, and is not to blame."""
    for loop in tree.of_type({"while_statement"} if tree.is_python else syntax.LOOPS):
        condition = text(loop.child_by_field_name("condition"))
        if loop.type != "for_statement" or condition in ("", ";"):
            yield loop, "loop"


def _with_counters(tree: Tree, suspects: list[tuple[Node, Kind]], cap: int) -> str:
    counter, insertions = _COUNTERS[tree.language], []
    for status, (node, kind) in enumerate(suspects, _FIRST_STATUS):
        count = counter.statement.format(cap=cap, status=status)
        if kind == "loop":
            node = node.child_by_field_name("condition" if tree.is_python else "body") or node
        if not tree.is_python:
            before, after = f"{{ {count} ", " }"
        elif kind == "loop":
            before, after = f"{count} and (", ")"
        else:
            before, after = f"{count}; ", ""
        insertions += [(node.start_byte, before), (node.end_byte, after)]
    return tree.with_insertions(insertions) + counter.definitions
