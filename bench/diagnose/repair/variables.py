"""A source's variables, as far as their use shows: which are containers, and which are in reach."""

import re
from collections import defaultdict

from tree_sitter import Node

from bench.submissions import syntax
from bench.submissions.syntax import Tree, line, text

_TOP = {"module", "program", "translation_unit", "class_body", "field_declaration_list"}
_NO_VARIABLES = {
    *("import_statement", "import_from_statement", "import_declaration", "package_declaration"),
    *("using_declaration", "preproc_include", "type", "qualified_identifier", "decorator"),
}
_DECLARING = {  # where a name is introduced, whatever field it stands in
    *("parameters", "formal_parameters", "pattern_list", "tuple_pattern", "list_pattern"),
    *("array_pattern", "structured_binding_declarator", "reference_declarator", "typed_parameter"),
    *("lambda_parameters", "global_statement", "nonlocal_statement"),
}
_IDENTIFIERS = ("identifier", "field_identifier")
_DECLARING_FIELDS = {"declarator", "name"}
_NAMING_A_VARIABLE = {"variable_declarator", "formal_parameter", "enhanced_for_statement"}
_FIELDS_OF_NO_VARIABLE = {"function", "attribute", "field", "constructor"}
_TAKEN_APART = syntax.SUBSCRIPTS | syntax.MEMBERS | {"method_invocation", "array_declarator"}


def field_of(node: Node) -> str | None:
    parent = node.parent
    if parent is None:
        return None
    return next(
        (parent.field_name_for_child(at) for at, c in enumerate(parent.children) if c == node), None
    )


class Variables:
    def __init__(self, tree: Tree) -> None:
        self._scopes = syntax.FUNCTIONS | _TOP
        if not tree.is_python:
            self._scopes = self._scopes | syntax.BLOCKS | syntax.LOOPS
        used = set(re.findall(r"\w+", tree.own_text))
        named = (n for n in syntax.walk(tree.root) if n.type in _IDENTIFIERS and text(n) in used)
        found = [n for n in named if _is_visible(n, tree) and _may_be_a_variable(n)]
        defined = {text(node) for node in found if _introduces(node) or _is_assigned(node)}
        defined |= {text(n.child_by_field_name("name")) for n in tree.of_type({"preproc_def"})}
        self._places: defaultdict[str, list[Node]] = defaultdict(list)
        for node in found:
            if text(node) in defined - {"self", "_"}:
                self._places[text(node)].append(node)
        self.names = set(self._places)
        own = {node.id for node in tree.nodes}
        self.uses = [
            node
            for nodes in self._places.values()
            for node in nodes
            if node.id in own and not _introduces(node)
        ]
        self.containers = {
            name for name, nodes in self._places.items() if any(map(_holds_items, nodes))
        }

    def in_reach(self, place: Node, *, containers: bool = False) -> dict[str, int]:
        """The variables that could stand at a place, each with how many lines away it was seen."""
        around = {node.id for node in syntax.ancestors(place)}
        found = {}
        for name, nodes in self._places.items():
            is_wanted = (name in self.containers) == containers
            if is_wanted and any(self._reaches(node, place, around) for node in nodes):
                found[name] = min(abs(line(node) - line(place)) for node in nodes)
        return dict(sorted(found.items(), key=lambda item: item[1]))

    def _reaches(self, node: Node, place: Node, around: set[int]) -> bool:
        scope = syntax.enclosing(node, self._scopes)
        if scope is None or scope.id not in around:
            return False
        return node.end_byte <= place.start_byte or (
            scope.type in _TOP and scope != syntax.enclosing(place, self._scopes)
        )


def _is_visible(node: Node, tree: Tree) -> bool:
    return tree.is_own(line(node)) or syntax.enclosing(node, syntax.FUNCTIONS) is None


def _may_be_a_variable(node: Node) -> bool:
    if node.parent is None:
        return False
    field, parent = field_of(node), node.parent.type
    if field in _FIELDS_OF_NO_VARIABLE or parent == "function_declarator":
        return False
    if field == "name" and parent not in _NAMING_A_VARIABLE:
        return False
    return not any(each.type in _NO_VARIABLES for each in syntax.ancestors(node))


def _introduces(node: Node) -> bool:
    assert node.parent
    if node.parent.type in _DECLARING or field_of(node) in _DECLARING_FIELDS:
        return True
    return field_of(node) == "left" and node.parent.type in {*syntax.LOOPS, "for_in_clause"}


def _is_assigned(node: Node) -> bool:
    return bool(node.parent and node.parent.type in syntax.ASSIGNMENTS and field_of(node) == "left")


def _holds_items(node: Node) -> bool:
    """Whether the variable is indexed, has a method called, or is searched with `in`."""
    assert node.parent
    if node.parent.type in _TAKEN_APART:
        return node.parent.children[0] == node
    return bool(node.prev_sibling and node.prev_sibling.type in ("in", "not in", "of"))
