"""Slips in the row and column arithmetic of a board that zigzags."""

import re
from collections.abc import Iterator

from bench.diagnose.repair.edit import Edit, replace_node
from bench.diagnose.repair.variables import Variables
from bench.submissions import syntax
from bench.submissions.syntax import Tree, operator, text

_SIDE = re.compile(r"(\w+)\s*=\s*(?:len\(\w+\)|\w+\.(?:length|size\(\)))")
_DIVIDING = ("/", "//", "%")


def edits(tree: Tree, variables: Variables) -> Iterator[Edit]:
    sides = list(dict.fromkeys(_SIDE.findall(tree.own_text)))[:2]
    for node in tree.of_type(syntax.BINARY) if sides else []:
        left, right = node.named_children[0], node.named_children[-1]
        if f"{operator(node)} {text(right)}" in ("% 2", "& 1"):  # a row from the wrong edge
            for side in sides:
                yield replace_node(left, f"({side} - 1 - {text(left)})", 1.8)
                yield replace_node(left, f"({side} - {text(left)})", 1.8)
        elif operator(node) in _DIVIDING and text(right) in sides:  # cells count from 1
            yield replace_node(left, f"({text(left)} - 1)", 1.5)
            yield replace_node(node, f"{text(right)} - 1 - {text(node)}", 2.6)
        elif operator(node) == "-" and text(left) in sides:
            yield replace_node(left, f"{text(left)} - 1", 1.8)
    for node in tree.of_type({"unary_operator", "unary_expression"}) if sides else []:
        if re.fullmatch(r"-[A-Za-z_]\w*", text(node)):  # a column from the other edge
            yield replace_node(node, f"{sides[0]} - 1 - {text(node)[1:]}", 1.8)
    for node in tree.of_type(syntax.SUBSCRIPTS) if sides else []:
        row = node.named_children[-1]
        if node.parent and node.parent.type in syntax.SUBSCRIPTS and text(row).isidentifier():
            yield replace_node(row, f"{sides[0]} - 1 - {text(row)}", 3)
