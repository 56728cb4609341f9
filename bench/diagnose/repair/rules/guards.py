"""Add a missing visited test, mark or bounds check, wherever the search might need one."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bench.diagnose.repair import edit
from bench.diagnose.repair.edit import Edit, condition_of, in_a_block, replace_node
from bench.diagnose.repair.rules import tracking
from bench.diagnose.repair.rules.tracking import Guard
from bench.diagnose.repair.variables import Names
from bench.submissions import syntax
from bench.submissions.syntax import Tree, line, text

_PLACES = {"expression_statement", "if_statement", "elif_clause", "for_statement", "else"}
_PLACES |= syntax.DECLARATIONS
_MOST_CELLS = 4  # expressions near a statement that may be the cell


def edits(tree: Tree, names: Names) -> Iterator[Edit]:
    guards = tracking.guards(tree)
    for node in tree.of_type(_PLACES):
        in_a_loop, recursive = syntax.enclosing(node, syntax.LOOPS), _is_in_a_recursion(node)
        if not (in_a_loop or recursive):
            continue
        body = node.parent if node.type == "else" and node.parent else node
        cost = 2.4 if _queues(body) or recursive else 3.2
        leave = "continue" if in_a_loop else "return"
        for rank, cell in enumerate(_cells(body, names)):
            for guard in guards:
                yield from _guarded(tree, node, guard.on(cell, cost + 0.35 * rank), leave)


def _guarded(tree: Tree, node: Node, guard: Guard, leave: str) -> Iterator[Edit]:
    if node.type == "else":
        otherwise = f"elif {guard.allows}" if tree.is_python else f"else if ({guard.allows})"
        yield replace_node(node, otherwise, guard.cost)
        return
    if condition := condition_of(node):
        yield from _in_the_condition(tree, node, condition, guard)
    mark, margin = edit.statement(tree, guard.mark), edit.indent(tree, node)
    if in_a_block(node) and (not tree.is_python or margin is not None):
        skip = edit.conditional(tree, guard.refuses, edit.statement(tree, leave))
        yield edit.insert_before(tree, node, skip, guard.cost + 0.1)
        if guard.mark:
            gap = " " if margin is None else f"\n{margin}"
            yield edit.insert_before(tree, node, mark, guard.cost + 0.1)
            yield edit.insert_before(tree, node, skip + gap + mark, guard.cost + 0.9)
    if node.type == "expression_statement" and _queues(node):
        yield replace_node(node, edit.conditional(tree, guard.allows, text(node)), guard.cost)
        if guard.mark:
            marking = edit.conditional(tree, guard.allows, mark, text(node))
            yield replace_node(node, marking, guard.cost + 0.4)


def _in_the_condition(tree: Tree, node: Node, condition: Node, guard: Guard) -> Iterator[Edit]:
    both, either = (" and ", " or ") if tree.is_python else (" && ", " || ")
    body, old = text(node.child_by_field_name("consequence")), text(condition)
    if re.match(r"\{?\s*(?:continue|return|break)", body):
        joint, parts = either, [old, guard.refuses]
    else:
        joint, parts = both, [f"({old})" if either in old else old, guard.allows]
    yield replace_node(condition, joint.join(parts), guard.cost - 0.3)
    # A bounds test may have to come first, but a visited test hardly ever does.
    yield replace_node(condition, joint.join(parts[::-1]), guard.cost + (1.5 if guard.mark else 0))


def _cells(node: Node, names: Names) -> list[str]:
    """Expressions that may be the cell: what is queued nearby, then the nearest variables."""
    queued = [text(part) for part in syntax.walk(node) if _may_be_a_queued_cell(part)]
    reach = names.in_reach(node)
    inside = [text(n) for n in syntax.walk(node) if text(n) in reach and line(n) <= line(node) + 3]
    return list(dict.fromkeys([*queued[:2], *inside, *reach]))[:_MOST_CELLS]


def _may_be_a_queued_cell(part: Node) -> bool:
    """Such as `cell + face` or `jump[cell]` in a statement that queues, but not `rolls + 1`."""
    if not _queues(syntax.enclosing(part, {"expression_statement"})):
        return False
    if _queues(part) or "++" in text(part):
        return False
    if part.type in syntax.CALLS:
        return ".get(" in text(part)
    is_a_sum = syntax.operator(part) == "+" and not text(part).endswith("1")
    return is_a_sum or part.type in syntax.SUBSCRIPTS


def _queues(node: Node | None) -> bool:
    return syntax.ENQUEUE.search(text(node)) is not None


def _is_in_a_recursion(node: Node) -> bool:
    function = syntax.enclosing(node, syntax.FUNCTIONS)
    own_name = syntax.function_name(function)
    return function is not None and any(name == own_name for _, name in syntax.calls(function))
