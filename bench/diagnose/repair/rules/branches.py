"""Faults in which branch is taken: a condition that is too wide, or one that falls through."""

from collections.abc import Iterator

from tree_sitter import Node

from bench.diagnose.repair.edit import Edit, condition_of, replace_node
from bench.diagnose.repair.variables import Variables
from bench.submissions import syntax
from bench.submissions.syntax import Tree, line, operator, text

_BRANCHES = {"if_statement", "elif_clause"}
_NEAR = 14  # lines
_OPPOSITES = {"==": "!=", "===": "!==", "<": ">=", ">": "<=", "in": "not in"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}


def edits(tree: Tree, _: Variables) -> Iterator[Edit]:
    for node in tree.of_type(_BRANCHES):
        if condition := condition_of(node):
            yield from _narrowed(tree, node, condition)
    for node in tree.of_type({"else"}):
        if node.next_named_sibling and node.next_named_sibling.type != "if_statement":
            for cost, test in _earlier_tests(tree, node):
                yield replace_node(
                    node, f"elif {test}" if tree.is_python else f"else if ({test})", cost
                )


def _narrowed(tree: Tree, node: Node, condition: Node) -> Iterator[Edit]:
    both = " and " if tree.is_python else " && "
    old = f"({text(condition)})" if operator(condition) in ("or", "||") else text(condition)
    for cost, test in _earlier_tests(tree, node):
        if test not in old:
            yield replace_node(condition, f"{test}{both}{old}", cost)


def _earlier_tests(tree: Tree, place: Node) -> Iterator[tuple[float, str]]:
    """What the branches just before this place test for, each way round, and then all together."""
    loop = syntax.enclosing(place, syntax.LOOPS | syntax.FUNCTIONS)
    firsts = []
    for branch in tree.of_type(_BRANCHES):
        is_near = branch.start_byte < place.start_byte and line(place) - line(branch) <= _NEAR
        is_beside = syntax.enclosing(branch, syntax.LOOPS | syntax.FUNCTIONS) == loop
        if is_near and is_beside and loop and (condition := condition_of(branch)):
            parts = list(_parts(condition))
            if len(parts) > 1:
                firsts.append(_negated(tree, parts[0]))
            for part in parts:
                yield 2.2 if len(parts) > 1 else 2.6, _negated(tree, part)
                yield 3.4, text(part)
    if len(firsts) > 1:  # neither a ladder nor a snake
        yield 2.4, (" and " if tree.is_python else " && ").join(firsts[-2:])


def _parts(condition: Node) -> Iterator[Node]:
    if operator(condition) in ("and", "&&"):
        for part in condition.named_children:
            yield from _parts(part)
    else:
        yield condition


def _negated(tree: Tree, test: Node) -> str:
    left, right = test.named_children[:1], test.named_children[1:]
    if operator(test) in _OPPOSITES and len(right) == 1:
        return f"{text(left[0])} {_OPPOSITES[operator(test)]} {text(right[0])}"
    if test.child_count == 2 and text(test.children[0]) in ("!", "not"):
        return text(test.children[1])
    return tree.negated(f"({text(test)})" if test.type in syntax.BINARY else text(test))
