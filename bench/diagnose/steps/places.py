"""The places in a source at which a search may take a step, refuse one, or begin a level."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from bench.submissions import syntax
from bench.submissions.syntax import Tree

_MOST_OPERANDS = 4
_VALUES = {
    *("identifier", "shorthand_property_identifier", "parenthesized_expression", "cast_expression"),
    *("conditional_expression", "ternary_expression", "update_expression", "assignment_expression"),
    *syntax.BINARY | syntax.CALLS | syntax.MEMBERS | syntax.SUBSCRIPTS,
}
_RECORDS = {  # a cell and its count may travel together in one of these
    *("tuple", "list", "set", "array", "object", "initializer_list", "array_initializer"),
    *("argument_list", "arguments", "subscript_argument_list", "expression_list"),
}
_HOLDING_A_RECORD = {  # and the field that holds it
    **dict.fromkeys(["object_creation_expression", "new_expression"], "arguments"),
    **dict.fromkeys(["array_creation_expression", "compound_literal_expression"], "value"),
    **dict.fromkeys(["pair", "keyword_argument", "initializer_pair"], "value"),
    "assignment": "right",
}
_FILLING_A_SET = ("add", "insert", "update")
_CONDITIONAL = {"if_statement", "elif_clause", "if_clause"}
COMPREHENSIONS = {"list_comprehension", "set_comprehension", "generator_expression"}


@dataclass(frozen=True)
class Place:
    """A store into a table, an addition to a queue or a set, or a call of its own function."""

    node: Node
    operands: list[Node]
    is_a_mark: bool  # it stores a constant or fills a set, so it is seldom how the search moves on

    @property
    def is_a_store(self) -> bool:
        return self.node.type in syntax.ASSIGNMENTS


def find_places(tree: Tree) -> Iterator[Place]:
    queues = syntax.drained(tree.root)
    for node in tree.nodes:
        parts, is_a_mark = [], False
        if node.type in ("assignment", "assignment_expression"):
            target, value = map(node.child_by_field_name, ["left", "right"])
            if indices := list(_indices(target)):
                parts, is_a_mark = [*indices, value], not any(_operands(value))
        elif node.type in syntax.CALLS and _takes_a_step(node):
            owner, name = syntax.called(node)
            parts = [node.child_by_field_name("arguments")]
            is_a_mark = name in _FILLING_A_SET and owner not in queues
        elif node.type in COMPREHENSIONS:
            parts = [node.child_by_field_name("body")]
        operands = [operand for part in parts for operand in _operands(part)]
        if operands and syntax.enclosing(node, syntax.LOOPS | syntax.FUNCTIONS):
            yield Place(node, operands[:_MOST_OPERANDS], is_a_mark)


def tested_nodes(tree: Tree) -> Iterator[Node]:
    """What the conditions look up or compare."""
    for branch in tree.of_type(_CONDITIONAL):
        condition = (
            branch if branch.type == "if_clause" else branch.child_by_field_name("condition")
        )
        for node in syntax.walk(condition) if condition else []:
            if node.type in syntax.SUBSCRIPTS:
                yield from _operands(_index(node))
            elif node.type in syntax.CALLS and syntax.called(node)[0]:
                yield from _operands(node.child_by_field_name("arguments"))
            elif node.type in syntax.BINARY and syntax.operator(node) in syntax.COMPARISONS:
                yield from _operands(node.named_children[0])


def answer_nodes(tree: Tree) -> Iterator[Node]:
    """What is returned, and the statements that print."""
    for node in tree.of_type({"return_statement"}):
        yield from (value for value in node.named_children[:1] if value.type in _VALUES)
    yield from filter(syntax.prints, tree.of_type({"expression_statement"}))


def level_nodes(tree: Tree) -> Iterator[Node]:
    """For each loop with another inside it, a node that runs once in each of its turns."""
    for loop in tree.of_type(syntax.LOOPS):
        body = loop.child_by_field_name("body")
        if not body or not any(n.type in syntax.LOOPS | COMPREHENSIONS for n in syntax.walk(body)):
            continue
        if not tree.is_python:
            yield body
        elif condition := loop.child_by_field_name("condition"):
            yield condition


def _takes_a_step(call: Node) -> bool:
    name, function = syntax.called(call)[1], syntax.enclosing(call, syntax.FUNCTIONS)
    is_recursive = name == syntax.function_name(function)
    return is_recursive or name in ("set", "update") or bool(syntax.ENQUEUE.search(f"{name}("))


def _index(subscript: Node) -> Node:
    return subscript.named_children[-1]


def _indices(target: Node | None) -> Iterator[Node]:
    """The row and the column of `seen[row][column]`, and the cell of `cells[cell].rolls`."""
    if target and target.type in syntax.SUBSCRIPTS | syntax.MEMBERS:
        yield from _indices(target.named_children[0])
        if target.type in syntax.SUBSCRIPTS:
            yield _index(target)


def _operands(node: Node | None) -> Iterator[Node]:
    """The values that may be numbers, taken out of any record. Constants are left out."""
    if node is None:
        return
    name = syntax.called(node)[1] if node.type in syntax.CALLS else ""
    if node.type in _RECORDS:
        for child in node.named_children:
            yield from _operands(child)
    elif node.type in _HOLDING_A_RECORD:
        yield from _operands(node.child_by_field_name(_HOLDING_A_RECORD[node.type]))
    elif name[:1].isupper() or name in ("asList", "of") or "pair" in name or "tuple" in name:
        yield from _operands(node.child_by_field_name("arguments"))
    elif node.type in _VALUES:
        yield node
