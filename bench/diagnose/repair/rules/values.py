"""Slips in a value: a number, a variable, a missing `+ 1`, or `cell` in place of `jump[cell]`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bench.diagnose.repair.edit import Edit, replace_node
from bench.diagnose.repair.variables import Names, field_of
from bench.submissions import syntax
from bench.submissions.syntax import Tree, line, operator, text

_USUAL_NUMBERS = (0, 1, -1, 6, 7, 100, 101)
_INFINITY = 1_000_000
_HUGE = re.compile(r"\d(?:\.\d*)?e\d+|\d{10,}|0x7f\w{6}|U?INT_MAX|Integer\.MAX_VALUE")
_TERMS = syntax.SUBSCRIPTS | syntax.MEMBERS
_NOT_READ = {"expression_statement", "update_expression", "pointer_expression"}
_ANY_CALL_BUT_A_LOOK_UP = re.compile(r"(?<!\.get)(?<!\.getOrDefault)\(|\+\+|--")


def edits(tree: Tree, names: Names) -> Iterator[Edit]:
    terms = list(filter(_is_a_value, tree.of_type(_TERMS | syntax.CALLS)))
    sums = [
        n for n in tree.of_type(syntax.BINARY) if operator(n) in ("+", "-", "*") and _is_a_value(n)
    ]
    scalars = [use for use in names.uses if text(use) not in names.containers and _is_a_value(use)]
    yield from _numbers(tree)
    yield from _variables(names)
    yield from _off_by_one([*terms, *scalars, *sums])
    yield from _other_terms([*terms, *scalars, *sums], [*terms, *sums])
    yield from _variable_for_term(tree, names, [*terms, *sums, *tree.of_type(syntax.NUMBERS)])
    yield from _term_for_variable(names, scalars)
    yield from _forgotten_parts(tree, names, terms)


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


def _variables(names: Names) -> Iterator[Edit]:
    for use in names.uses:
        is_container = text(use) in names.containers
        for name, lines_away in names.in_reach(use, containers=is_container).items():
            yield replace_node(use, name, (2.6 if is_container else 1.8) + min(lines_away, 12) / 6)
        if not is_container:
            for name, lines_away in names.in_reach(use, containers=True).items():
                if lines_away <= 2:  # a record, such as a pair, looks like a container
                    yield replace_node(use, name, 4.5)


def _off_by_one(values: list[Node]) -> Iterator[Edit]:
    for node in values:
        binds_tightly = operator(node.parent) in ("*", "/", "//", "%")
        for step in "+ 1", "- 1":
            new = f"{text(node)} {step}"
            yield replace_node(node, f"({new})" if binds_tightly else new, 2.6)


def _other_terms(values: list[Node], terms: list[Node]) -> Iterator[Edit]:
    """Only a look-up is ever copied, so that no edit adds a call that reaches outside."""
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


def _variable_for_term(tree: Tree, names: Names, terms: list[Node]) -> Iterator[Edit]:
    source = tree.own_text
    for node in terms:
        for name, lines_away in names.in_reach(node).items():
            holds_it = node.child_count and f"{name} = {text(node)}" in source
            if holds_it or re.search(rf"\b{name}\b", text(node)):
                yield replace_node(node, name, 2.5)
            elif lines_away <= 4:
                yield replace_node(node, name, 4.2 + lines_away / 6)


def _term_for_variable(names: Names, scalars: list[Node]) -> Iterator[Edit]:
    for use in scalars:
        loop = syntax.enclosing(use, syntax.LOOPS | {"for_in_clause"})
        bounds_a_loop = loop is not None and line(loop) == line(use)
        for name, lines_away in names.in_reach(use).items():
            if lines_away <= 3 and name != text(use):  # `range(n)` for `range(n + m)`
                yield replace_node(use, f"{text(use)} + {name}", 3 if bounds_a_loop else 5.5)
        for name, lines_away in names.in_reach(use, containers=True).items():
            if lines_away <= 2:
                yield replace_node(use, f"{name}[{text(use)}]", 3)
        if bounds_a_loop:  # pairs in one flat list
            yield replace_node(use, f"2 * {text(use)}", 3)
        is_an_operand = use.parent is not None and use.parent.type in syntax.BINARY
        for number in _USUAL_NUMBERS:
            likely = is_an_operand and number in (0, 1, 100)
            yield replace_node(use, str(number), 3.6 if likely else 5.2)


def _forgotten_parts(tree: Tree, names: Names, terms: list[Node]) -> Iterator[Edit]:
    for node in terms:
        if text(node).endswith("[0]"):  # only the ladders are counted
            yield replace_node(node, f"{text(node)} + {text(node)[:-3]}[1]", 3.2)
        if tree.grammar == "javascript" and re.search(r"\.split\([^()]*\)$", text(node)):
            yield Edit(2.5, node.end_byte, node.end_byte, ".map(Number)")
        is_the_answer = node.parent and node.parent.type in ("return_statement", "argument_list")
        if tree.is_python and node.type == "subscript" and is_the_answer:  # it may not be there
            table, key = (text(child) for child in node.named_children[:2])
            yield replace_node(node, f"{table}.get({key}, -1)", 3.2)
    for division in tree.of_type(syntax.BINARY) if tree.grammar == "javascript" else []:
        if operator(division) == "/":
            yield replace_node(division, f"Math.floor({text(division)})", 2)
    own = "self." if tree.is_python else "this->" if tree.grammar == "cpp" else "this."
    for use in names.uses:
        assignment = text(use.parent).split(" = ")
        if assignment == [text(use)] * 2 and field_of(use) == "left":
            yield replace_node(use, own + text(use), 1.5)


def _is_a_value(node: Node) -> bool:
    """It is read as a whole, and not assigned to, called or taken apart."""
    parent = node.parent
    if parent is None or parent.type in _NOT_READ:
        return False
    if parent.type in _TERMS | syntax.CALLS and parent.children[0] == node:
        return False
    return not (parent.type in syntax.ASSIGNMENTS and field_of(node) == "left")
