"""Slips in a value: a number, a variable, a missing `+ 1`, or `cell` in place of `jump[cell]`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bench.diagnose.repair.edit import Edit, replace_node
from bench.diagnose.repair.variables import Variables, field_of
from bench.submissions import syntax
from bench.submissions.syntax import Tree, line, operator, text

_USUAL_NUMBERS = (0, 1, -1, 6, 7, 100, 101)
_INFINITY = 1_000_000
_HUGE = re.compile(r"\d(?:\.\d*)?e\d+|\d{10,}|0x7f\w{6}|U?INT_MAX|Integer\.MAX_VALUE")
_TERMS = syntax.SUBSCRIPTS | syntax.MEMBERS
_NOT_READ = {"expression_statement", "update_expression", "pointer_expression"}
_ANY_CALL_BUT_A_LOOK_UP = re.compile(r"(?<!\.get)(?<!\.getOrDefault)\(|\+\+|--")


def edits(tree: Tree, variables: Variables) -> Iterator[Edit]:
    terms = list(filter(_is_a_value, tree.of_type(_TERMS | syntax.CALLS)))
    sums = [
        n for n in tree.of_type(syntax.BINARY) if operator(n) in ("+", "-", "*") and _is_a_value(n)
    ]
    scalars = [
        use for use in variables.uses if text(use) not in variables.containers and _is_a_value(use)
    ]
    yield from _numbers(tree)
    yield from _variables(variables)
    yield from _off_by_one([*terms, *scalars, *sums])
    yield from _other_terms([*terms, *scalars, *sums], [*terms, *sums])
    yield from _variable_for_term(tree, variables, [*terms, *sums, *tree.of_type(syntax.NUMBERS)])
    yield from _term_for_variable(variables, scalars)
    if tree.grammar == "javascript":
        yield from _javascript_numbers(tree, terms)


def _numbers(tree: Tree) -> Iterator[Edit]:
    literals = tree.of_type(syntax.NUMBERS | {"preproc_arg"})
    nodes = [node for node in literals if re.fullmatch(r"-?\d{1,9}\s*", text(node))]
    present = {int(text(node)) for node in nodes}
    for node in nodes:
        target = node.parent if node.parent and text(node.parent) == f"-{text(node)}" else node
        value = int(text(target))
        costs = {other: 3.5 for other in present if other <= 1000 and len(present) < 30}
        costs |= dict.fromkeys(_USUAL_NUMBERS, 3.0)
        costs |= {n: 2.0 for n in _USUAL_NUMBERS if abs(n - value) <= max(2, n // 4)}
        costs |= {value + 1: 1.2, value - 1: 1.2}
        costs |= {face: 1.0 for face in (6, 7) if abs(face - value) == 1}
        if value >= 10:  # too small a table, queue or infinity
            costs |= {value + 6: 2.5, value * 10: 2.5}
        elif value <= 0 and not syntax.enclosing(node, syntax.LOOPS):
            costs[_INFINITY] = 3
        yield from (replace_node(target, str(n), cost) for n, cost in costs.items() if n != value)
    for node in tree.nodes:  # an infinity that overflows when something is added
        if node.end_byte - node.start_byte < 20 and _HUGE.fullmatch(text(node).strip()):
            yield replace_node(node, str(_INFINITY), 2)


def _variables(variables: Variables) -> Iterator[Edit]:
    for use in variables.uses:
        is_container = text(use) in variables.containers
        for name, lines_away in variables.in_reach(use, containers=is_container).items():
            yield replace_node(use, name, (2.6 if is_container else 1.8) + min(lines_away, 12) / 6)


def _off_by_one(values: list[Node]) -> Iterator[Edit]:
    for node in values:
        binds_tightly = operator(node.parent) in ("*", "/", "//", "%")
        for step in "+ 1", "- 1":
            new = f"{text(node)} {step}"
            yield replace_node(node, f"({new})" if binds_tightly else new, 2.6)


def _other_terms(values: list[Node], terms: list[Node]) -> Iterator[Edit]:
    """Replace a value with a nearby look-up. No other call is copied, as it could do harm."""
    copies = [
        (text(term), line(term), syntax.enclosing(term, syntax.FUNCTIONS))
        for term in terms
        if not _ANY_CALL_BUT_A_LOOK_UP.search(text(term))
    ]
    for node in values:
        old, scope = text(node), syntax.enclosing(node, syntax.FUNCTIONS)
        for new, seen_on, function in copies:
            if abs(seen_on - line(node)) <= 8 and function == scope:
                has_it = re.search(rf"(?<!\w){re.escape(old)}(?!\w)", new)
                related = has_it or old.partition("[")[0] == new.partition("[")[0]
                yield replace_node(node, new, 2.8 if related else 4.6)


def _variable_for_term(tree: Tree, variables: Variables, terms: list[Node]) -> Iterator[Edit]:
    source = tree.own_text
    for node in terms:
        for name, lines_away in variables.in_reach(node).items():
            holds_it = node.child_count and f"{name} = {text(node)}" in source
            if holds_it or re.search(rf"\b{name}\b", text(node)):
                yield replace_node(node, name, 2.5)
            elif lines_away <= 4:
                yield replace_node(node, name, 4.2 + lines_away / 6)


def _term_for_variable(variables: Variables, scalars: list[Node]) -> Iterator[Edit]:
    for use in scalars:
        loop = syntax.enclosing(use, syntax.LOOPS | {"for_in_clause"})
        for name, lines_away in variables.in_reach(use).items():
            if loop and line(loop) == line(use) and lines_away <= 3 and name != text(use):
                yield replace_node(use, f"{text(use)} + {name}", 3)  # `range(n)` for `range(n + m)`
        for name, lines_away in variables.in_reach(use, containers=True).items():
            if lines_away <= 2:
                yield replace_node(use, f"{name}[{text(use)}]", 3)
        if use.parent and use.parent.type in syntax.BINARY:
            yield from (replace_node(use, number, 3.6) for number in ("0", "1", "100"))


def _javascript_numbers(tree: Tree, terms: list[Node]) -> Iterator[Edit]:
    """Words that were never made numbers, and a division that was never rounded."""
    for node in terms:
        if re.search(r"\.split\([^()]*\)$", text(node)):
            yield Edit(2.5, node.end_byte, node.end_byte, ".map(Number)")
    for division in tree.of_type(syntax.BINARY):
        if operator(division) == "/":
            yield replace_node(division, f"Math.floor({text(division)})", 2)


def _is_a_value(node: Node) -> bool:
    """Whether the node is read as a whole, and not assigned to, called or indexed."""
    parent = node.parent
    if parent is None or parent.type in _NOT_READ:
        return False
    if parent.type in _TERMS | syntax.CALLS and parent.children[0] == node:
        return False
    return not (parent.type in syntax.ASSIGNMENTS and field_of(node) == "left")
