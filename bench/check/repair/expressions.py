"""Slips within an expression: an operator, a bound, a variable, an end of the queue."""

import re
from collections.abc import Iterator
from itertools import combinations

from tree_sitter import Node

from bench.check import syntax
from bench.check.repair.edit import Edit, replacing
from bench.check.repair.names import Names, field_of
from bench.check.syntax import Tree, line, text

# What may have been meant by each token, the likeliest first.
_MEANT = {
    token: others.split(",")
    for token, others in {
        "<": "<=,>,!=,==,>=", "<=": "<,>=,==,>,!=", ">": ">=,<,!=,==,<=", ">=": ">,<=,==,<,!=",
        "==": "!=,>=,<=,>,<", "!=": "==,<,>,<=,>=", "===": "!==,>=,<=,>,<", "!==": "===,<,>,<=,>=",
        "+": "-,*", "-": "+", "*": "+", "/": "%,//", "//": "%", "%": "/,//",
        "&&": "||", "||": "&&,??", "and": "or", "or": "and", "&": "|", "|": "&", "<<": ">>", ">>": "<<",
        "+=": "=,-=", "-=": "+=,=", "|=": "=,&=", "&=": "|=", "=": "+=,|=", "++": "--", "--": "++",
        "in": "not in,of", "not in": "in", "is": "is not", "is not": "is",
        "true": "false", "false": "true", "True": "False", "False": "True",
        "break": "continue,return", "continue": "break", "min": "max", "max": "min",
        "any": "all", "all": "any", "floor": "ceil", "ceil": "floor", "less": "greater",
        "pop": "popleft,shift,poll,pollLast", "popleft": "pop", "shift": "pop",
        "append": "appendleft", "appendleft": "append", "push": "unshift,add", "unshift": "push",
        "front": "back", "back": "front", "pop_back": "pop_front", "pop_front": "pop_back",
        "push_back": "push_front", "push_front": "push_back", "peek": "poll", "poll": "pollLast,peek",
        "pollLast": "pollFirst", "removeLast": "removeFirst", "peekLast": "peekFirst",
        "getLast": "getFirst", "addFirst": "addLast", "offerFirst": "offerLast",
        "emplace_front": "emplace_back", "peekFirst": "pollFirst", "LifoQueue": "Queue",
        "first": "second", "second": "first",
    }.items()
}  # fmt: skip
_ONE_END = {"pop()": "pop(0)", "pop(-1)": "pop(0)", "insert(0, ": "append(", "add(0, ": "add("}
_USUAL_NUMBERS = (0, 1, -1, 6, 7, 100, 101)
_ARGUMENTS = {"argument_list", "arguments", "tuple", "list", "array", "initializer_list"}
_ARGUMENTS |= {"expression_list", "array_initializer", "pattern_list", "array_pattern"}
_ARGUMENTS |= {"tuple_pattern", "structured_binding_declarator"}
_TERMS = syntax.SUBSCRIPTS | syntax.MEMBERS


def edits(tree: Tree, names: Names) -> Iterator[Edit]:
    yield from _tokens(tree)
    yield from _numbers(tree)
    yield from _operands(tree)
    yield from _variables(names)
    yield from _terms(tree, names)
    yield from _order(tree)


def _tokens(tree: Tree) -> Iterator[Edit]:
    for node in tree.nodes:
        token, parent = text(node), node.parent
        if parent is None or (node.child_count and node.type not in _MEANT):
            continue
        if token == "=" and parent.type not in syntax.ASSIGNMENTS:
            continue
        if token in ("<", ">", "*", "&", ">>", "<<") and parent.type not in syntax.BINARY:
            continue
        if token in (">>", "<<") and re.match(r"(?:std::)?c(?:in|out)", text(parent)):
            continue
        for rank, other in enumerate(_MEANT.get(token, [])):
            yield replacing(node, other, (3.5 if token == "=" else 1) + 0.5 * rank)
        if token == "=" and parent.parent and parent.parent.type != "expression_statement":
            yield replacing(node, "==", 1)
        if token == "==" and parent.parent and parent.parent.type == "expression_statement":
            yield replacing(node, "=", 1)
    for call in tree.of_type(syntax.CALLS):
        for old, new in _ONE_END.items():
            if f".{old}" in text(call):
                yield replacing(call, text(call).replace(f".{old}", f".{new}"), 1)
    for node in tree.of_type({"update_expression"}):
        first, last = map(text, node.children[:2])
        if node.parent and node.parent.type not in ("expression_statement", "for_statement"):
            yield replacing(node, last + first, 2)
            yield replacing(node, text(node.named_children[0]), 3)


def _numbers(tree: Tree) -> Iterator[Edit]:
    nodes = [
        n
        for n in tree.of_type(syntax.NUMBERS | {"preproc_arg"})
        if re.fullmatch(r"-?\d+\s*", text(n))
    ]
    present = {int(text(node)) for node in nodes}
    for node in nodes:
        negated = node.parent is not None and text(node.parent) == f"-{text(node)}"
        target = node.parent if node.parent and negated else node
        value = int(text(target))
        costs = {other: 3.5 for other in present if other <= 1000}
        costs |= dict.fromkeys(_USUAL_NUMBERS, 3.0)
        costs |= {
            other: 2.0 for other in _USUAL_NUMBERS if abs(other - value) <= max(2, other // 4)
        }
        costs |= {value + 1: 1.2, value - 1: 1.2}
        if value >= 10:  # too small a table, queue or infinity
            costs |= {value + 6: 2.5, value * 10: 2.5}
        for other, cost in costs.items():
            if other != value:
                yield replacing(target, str(other), cost)


def _operands(tree: Tree) -> Iterator[Edit]:
    """An operand too many, and a negation too many."""
    for node in tree.of_type(syntax.BINARY):
        if len(node.named_children) == 2 and node.type != "comparison_operator":
            operator = text(node.children[1])
            if operator in ("&&", "||", "and", "or", "+", "-", "*", "%", "&", "|"):
                left, right = node.named_children
                yield Edit(1.5, left.end_byte, node.end_byte, "")
                yield Edit(1.5 if len(operator) > 1 else 2.5, node.start_byte, right.start_byte, "")
    for node in tree.of_type({"not_operator", "unary_expression"}):
        if text(node.children[0]) in ("!", "not", "~"):
            yield Edit(1.5, node.start_byte, node.children[1].start_byte, "")
    for node in tree.of_type({"conditional_expression", "ternary_expression"}):
        for branch in node.named_children:
            yield replacing(node, text(branch), 3)
    for clause in tree.of_type({"if_clause"}):
        yield Edit(2.5, clause.start_byte - 1, clause.end_byte, "")


def _variables(names: Names) -> Iterator[Edit]:
    for use in names.uses:
        is_container = text(use) in names.containers
        for name, lines_away in names.in_reach(use, containers=is_container).items():
            if name != text(use):
                yield replacing(use, name, (2.6 if is_container else 1.8) + min(lines_away, 12) / 6)
        if not is_container:
            for name, lines_away in names.in_reach(use, containers=True).items():
                if lines_away <= 2:  # a record, such as a pair, looks like a container
                    yield replacing(use, name, 4.5)


def _terms(tree: Tree, names: Names) -> Iterator[Edit]:
    """A missing `+ 1`, and one value in place of another, such as `cell` for `jump[cell]`."""
    terms = [node for node in tree.of_type(_TERMS | syntax.CALLS) if _is_a_value(node)]
    scalars = [use for use in names.uses if text(use) not in names.containers and _is_a_value(use)]
    sums = [
        n for n in tree.of_type(syntax.BINARY) if text(n.children[1]) in "+-*" and _is_a_value(n)
    ]
    # Only a look-up is ever copied, so that no edit adds a call that reaches outside the program.
    copied = [
        n
        for n in terms + sums
        if not re.search(r"(?<!\.get)(?<!\.getOrDefault)\(|\+\+|--", text(n))
    ]
    for node in terms + scalars + sums:
        bare = node.parent is not None and text(
            node.parent.children[1:2][0] if node.parent.child_count > 1 else None
        ) not in ("*", "/", "//", "%")
        for step in "+ 1", "- 1":
            yield replacing(node, f"{text(node)} {step}" if bare else f"({text(node)} {step})", 2.6)
        scope = syntax.enclosing(node, syntax.FUNCTIONS)
        nearby = (
            n
            for n in copied
            if abs(line(n) - line(node)) <= 8 and syntax.enclosing(n, syntax.FUNCTIONS) == scope
        )
        for other in dict.fromkeys(map(text, nearby)):
            if other != text(node):
                related = (
                    text(node) in other or text(node).partition("[")[0] == other.partition("[")[0]
                )
                yield replacing(node, other, 3 if related else 4.6)
    for node in terms + sums + tree.of_type(syntax.NUMBERS):
        for name, lines_away in names.in_reach(node).items():
            if re.search(rf"\b{name}\b", text(node)):
                yield replacing(node, name, 2.5)
            elif lines_away <= 4:
                yield replacing(node, name, 4.2 + lines_away / 6)
    for use in scalars:
        for name, lines_away in names.in_reach(use).items():
            if lines_away <= 3 and name != text(use):  # `range(n)` for `range(n + m)`
                yield replacing(use, f"{text(use)} + {name}", 3 if _bounds_a_loop(use) else 5.5)
        for number in _USUAL_NUMBERS:
            yield replacing(use, str(number), 4.4 if number in (0, 1, 100) else 5.5)


def _order(tree: Tree) -> Iterator[Edit]:
    """Two things the wrong way round, as in `jump[end] = start`."""
    for node in tree.of_type(_ARGUMENTS):
        for first, second in combinations(node.named_children[:4], 2):
            yield _swapped(tree, first, second, 2.2)
    for node in tree.of_type(syntax.BINARY | {"conditional_expression", "ternary_expression"}):
        operands = node.named_children
        if len(operands) == 3 and node.type not in syntax.BINARY:
            yield _swapped(tree, operands[0 if tree.is_python else 1], operands[2], 2.2)
        elif len(operands) == 2 and text(node.children[1]) in ("-", "&&", "||", "and", "or"):
            yield _swapped(tree, operands[0], operands[1], 2.8)
    for node in tree.of_type({"expression_statement"}):
        simple = [
            n for n in syntax.walk(node) if n.type == "identifier" or n.type in syntax.NUMBERS
        ]
        for first, second in combinations(simple if len(simple) <= 6 else [], 2):
            if first.type == second.type and field_of(first) != "function" and first != simple[0]:
                yield _swapped(tree, first, second, 2.8)


def _swapped(tree: Tree, first: Node, second: Node, cost: float) -> Edit:
    between = tree.source[first.end_byte : second.start_byte].decode(errors="replace")
    return Edit(cost, first.start_byte, second.end_byte, text(second) + between + text(first))


def _is_a_value(node: Node) -> bool:
    """It is read as a whole, and not assigned to, called or taken apart."""
    parent = node.parent
    if parent is None or parent.type in (
        "expression_statement",
        "update_expression",
        "pointer_expression",
    ):
        return False
    if parent.type in _TERMS | syntax.CALLS and parent.children[0] == node:
        return False
    return not (parent.type in syntax.ASSIGNMENTS and field_of(node) == "left")


def _bounds_a_loop(node: Node) -> bool:
    loop = syntax.enclosing(node, syntax.LOOPS | {"for_in_clause"})
    return loop is not None and line(loop) == line(node)
