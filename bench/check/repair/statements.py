"""Slips in the flow of statements: one too many, one too few, a missing `else`, a wrong indent."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bench.check import syntax
from bench.check.repair import edit
from bench.check.repair.edit import Edit, condition_of, replacing
from bench.check.repair.names import Names
from bench.check.syntax import Tree, line, text

SIMPLE = {"expression_statement", "break_statement", "continue_statement", "return_statement"}


def edits(tree: Tree, names: Names) -> Iterator[Edit]:
    yield from _deletions(tree)
    yield from _conditions(tree)
    yield from _elses(tree)
    yield from _start_marks(tree)
    yield from _additions(tree, names)
    if tree.is_python:
        yield from _indents(tree)


def in_a_block(node: Node) -> bool:
    return node.parent is not None and node.parent.type in syntax.BLOCKS


def _code(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if "comment" not in node.type]


def _deletions(tree: Tree) -> Iterator[Edit]:
    for node in tree.of_type(SIMPLE | {"if_statement"}):
        alone = not in_a_block(node) or (
            node.parent and len(_code(node.parent.named_children)) == 1
        )
        if tree.is_python:
            semicolon = node.next_sibling is not None and node.next_sibling.type == ";"
            yield replacing(node, "pass" if alone or semicolon else "", 2)
        else:
            yield replacing(node, "" if in_a_block(node) else ";", 2)
        if node.type == "return_statement" and syntax.enclosing(node, syntax.LOOPS):
            yield replacing(node, edit.statement(tree, "continue"), 2)


def _conditions(tree: Tree) -> Iterator[Edit]:
    always, never = ("True", "False") if tree.is_python else ("true", "false")
    if tree.language == "C":
        always, never = "1", "0"
    for node in tree.of_type({"if_statement", "elif_clause", "while_statement"}):
        if (condition := condition_of(node)) is None:
            continue
        yield replacing(condition, always, 2.8)
        yield replacing(condition, never, 2.9)
        for part in syntax.walk(condition):
            is_operand = syntax.operator(part.parent) in ("&&", "||", "and", "or")
            if (
                part.is_named
                and part.type not in syntax.BINARY
                and (part == condition or is_operand)
            ):
                yield replacing(
                    part, f"not {text(part)}" if tree.is_python else f"!{text(part)}", 1.8
                )
        if node.type != "elif_clause":
            yield replacing(node.children[0], "while" if node.type == "if_statement" else "if", 2.5)


def _elses(tree: Tree) -> Iterator[Edit]:
    for node in tree.of_type({"if_statement"}):
        branches = [
            node.child_by_field_name("consequence"),
            *node.children_by_field_name("alternative"),
        ]
        following = next(iter(_code([*_later_siblings(node)])), None)
        if (
            following
            and in_a_block(node)
            and not any(b and b.type == "else_clause" and "if" not in text(b)[:9] for b in branches)
        ):
            yield from _as_else(tree, following)
        if syntax.enclosing(node, syntax.LOOPS):
            for branch in filter(None, branches):
                yield from _ending_in_a_jump(tree, branch)
    for node in tree.nodes:
        if node.type == "elif":
            yield replacing(node, "if", 2)
        elif node.type == "else" and node.parent and node.parent.type != "conditional_expression":
            yield replacing(node, "if True" if tree.is_python else "", 2.4)


def _later_siblings(node: Node) -> Iterator[Node]:
    while node.next_named_sibling:
        node = node.next_named_sibling
        yield node


def _as_else(tree: Tree, node: Node) -> Iterator[Edit]:
    if not tree.is_python:
        yield Edit(1.8, node.start_byte, node.start_byte, "else ")
    elif node.type == "if_statement":
        yield replacing(node.children[0], "elif", 1.6)
    elif node.type in SIMPLE:
        yield Edit(2, node.start_byte, node.start_byte, "else: ")


def _ending_in_a_jump(tree: Tree, branch: Node) -> Iterator[Edit]:
    """A branch that should have ended the turn of its loop."""
    body = next((node for node in syntax.walk(branch) if node.type in syntax.BLOCKS), None)
    for last in _code(body.named_children)[-1:] if body else []:
        if last.type in ("expression_statement", "if_statement"):
            for word, cost in ("continue", 2.3), ("break", 2.8):
                yield edit.after(tree, last, edit.statement(tree, word), cost)


def _start_marks(tree: Tree) -> Iterator[Edit]:
    """The first cell's own entry, set before the search begins."""
    source = text(tree.root)
    tables = dict.fromkeys(re.findall(r"(\w+)\[[^\]\n]+\]\s*=\s*(?:[tT]rue|[^=;\n]*\+)", source))
    for loop in tree.of_type(syntax.LOOPS):
        if in_a_block(loop) and not syntax.enclosing(loop, syntax.LOOPS):
            for table in (table for table in tables if table in text(loop)):
                for value in "0", "1", "True" if tree.is_python else "true":
                    yield edit.before(
                        tree, loop, edit.statement(tree, f"{table}[1] = {value}"), 2.6
                    )


def _additions(tree: Tree, names: Names) -> Iterator[Edit]:
    """A forgotten step: counting a roll, taking from the queue, or following a jump."""
    source = text(tree.root)
    filled = set(re.findall(r"(\w+)\[\w+(?:\[\d\])?\]\s*=[^=]", source)) | set(
        re.findall(r"(\w+)\s*=\s*(?:dict|new Map)", source)
    )
    for node in tree.of_type(
        {"expression_statement", "declaration", "local_variable_declaration", "lexical_declaration"}
        | syntax.LOOPS
    ):
        if not in_a_block(node) or not syntax.enclosing(node, syntax.LOOPS):
            continue
        if queue := re.search(r"(\w+)\.(?:front|top|peek)\(\)", text(node)):
            taking = "poll" if tree.language == "Java" else "pop"
            yield edit.after(tree, node, f"{queue[1]}.{taking}();", 2.5)
        if node.type in syntax.LOOPS:
            for name in names.in_reach(node):
                if re.search(rf"\b{name}\b\s*(?:,[^=\n]*)?=[^=\n]*\b(?:0|1|[fF]alse)\b", source):
                    yield edit.before(tree, node, edit.statement(tree, f"{name} += 1"), 3.6)
                    yield edit.after(tree, node, edit.statement(tree, f"{name} += 1"), 3.6)
        elif assigned := re.search(r"(\w+)\s*=[^=]*\+", text(node)):
            for table in sorted(filled):
                following = edit.statement(tree, f"{assigned[1]} = {table}[{assigned[1]}]")
                yield edit.after(tree, node, following, 3.8)


def _indents(tree: Tree) -> Iterator[Edit]:
    """A Python statement one block too deep, or one too shallow."""
    for node in tree.of_type(SIMPLE):
        if (margin := edit.indent(tree, node)) is None or line(node) != node.end_point[0] + 1:
            continue
        start = node.start_byte - len(margin)
        earlier = node.prev_named_sibling
        outer = [each for each in syntax.ancestors(node) if each.end_point[0] == node.end_point[0]]
        inner = (
            [n for n in syntax.walk(earlier) if n.end_point[0] == earlier.end_point[0]]
            if earlier
            else []
        )
        for other in (outer if earlier else []) + inner:
            if in_a_block(other) and (new := edit.indent(tree, other)) not in (None, margin):
                yield Edit(2.2, start, node.start_byte, str(new))
