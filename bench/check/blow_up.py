"""Find the line of a search that runs without end, by counting.

A copy of the source gets a counter on one line, which stops the program at a cap. Unlike the clock,
that gives the same result every time, and in a fraction of the time limit.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tree_sitter import Node

from bench.check import syntax
from bench.check.syntax import Tree, text
from bench.runners.interface import Fault, Runner, Trial
from generators import Board

Kind = Literal["queue", "call", "loop"]

_CAPS = [20_000, 100_000, 500_000, 2_000_000, 10_000_000, 50_000_000]
_SECONDS = 0.6  # for reaching a cap
_MOST_LINES = 12
_C_COUNTER = "static long ladderbench_count; if (++ladderbench_count > {cap}) __builtin_trap();"
_COUNTERS = {  # a statement that counts, and what it needs at the end of the file
    "Python": ("globals().setdefault('_count', iter(range(1, {cap} + 1))).__next__()", ""),
    "C": (_C_COUNTER, ""),
    "C++": (_C_COUNTER, ""),
    "Java": (
        "if (++CountError.count > {cap}) throw new CountError();",
        "\nclass CountError extends Error { static long count; }",
    ),
    "JavaScript": (
        "if ((CountError.count = (CountError.count | 0) + 1) > {cap}) throw 'CountError';",
        "\nfunction CountError() {}",
    ),
}
_AT_THE_CAP = {"StopIteration", "SIGILL", "SIGTRAP", "CountError"}


@dataclass(frozen=True)
class HotLine:
    line: int
    kind: Kind
    cap: int
    trial: Trial

    def reaches_cap(self, board: Board, seconds: float = 3 * _SECONDS) -> bool:
        found = self.trial(board, seconds)
        return isinstance(found, Fault) and found.cause in _AT_THE_CAP


def hot_line(tree: Tree, runner: Runner, board: Board) -> HotLine | None:
    """The line that runs most often on this board, with the highest cap that it soon reaches."""
    caps = [cap for cap in _CAPS if cap >= 50 * board.cells]
    for suspects in list(_queueing(tree)), list(_open_ended_loops(tree)):
        counters = [(node, kind, cap) for node, kind in suspects[:_MOST_LINES] for cap in caps]
        sources = [_with_counter(tree, node, kind, cap) for node, kind, cap in counters]
        trials = runner.variants(sources, runner.modes[0]) if sources else []
        hottest, reached = None, False
        for (node, kind, cap), trial in zip(counters, trials, strict=True):
            if trial and (reached or cap == caps[0]):
                counted = HotLine(syntax.line(node), kind, cap, trial)
                reached = counted.reaches_cap(board, _SECONDS)
                if reached and (hottest is None or cap > hottest.cap):
                    hottest = counted
        if hottest:
            return hottest
    return None


def _queueing(tree: Tree) -> Iterator[tuple[Node, Kind]]:
    """Statements that add to a queue or call their own function, but not those inside a `push`."""
    statements = tree.of_type({"expression_statement", "return_statement"})
    adding = []
    for node in statements:
        function = syntax.function_name(syntax.enclosing(node, syntax.FUNCTIONS))
        if any(each.type in syntax.FUNCTIONS for each in syntax.walk(node)):
            continue
        if function and re.search(rf"\b{function}\s*\(", text(node)):
            yield node, "call"
        elif syntax.ENQUEUE.search(text(node)) and not syntax.ENQUEUE.search(f"{function}("):
            adding.append(node)
    # `seen.add(cell)` looks the same, but nothing is ever taken out of it.
    drained = re.findall(r"(\w+)\.(?:pop|poll|remove|shift|dequeue|front|get\(\))", text(tree.root))
    queues = [node for node in adding if text(node).partition(".")[0] in drained]
    in_order = sorted(adding, key=lambda node: bool(re.search(r"\.(?:add|insert)\(", text(node))))
    yield from ((node, "queue") for node in queues or in_order)


def _open_ended_loops(tree: Tree) -> Iterator[tuple[Node, Kind]]:
    loops = tree.of_type({"while_statement", "do_statement"} if tree.is_python else syntax.LOOPS)
    # The loop over six faces runs more often than the one around it, and is not to blame.
    return (
        (loop, "loop")
        for loop in loops
        if loop.type != "for_statement" or ";;" in text(loop).partition("\n")[0].replace(" ", "")
    )


def _with_counter(tree: Tree, node: Node, kind: Kind, cap: int) -> str:
    counter, definitions = _COUNTERS[tree.language]
    counter = counter.replace("{cap}", str(cap))
    if kind == "loop":
        node = node.child_by_field_name("condition" if tree.is_python else "body") or node
    if not tree.is_python:
        counted = f"{{ {counter} {text(node)} }}"
    elif kind == "loop":
        counted = f"{counter} and ({text(node)})"
    else:
        counted = f"{counter}; {text(node)}"
    return tree.replaced(node.start_byte, node.end_byte, counted) + definitions
