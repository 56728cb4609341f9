"""TypeScript becomes JavaScript when its types are blanked out, so no compiler is needed."""

import re

from bench.submissions import syntax
from bench.submissions.syntax import Tree

_TYPES = {
    *("type_annotation", "type_arguments", "type_parameters", "type_predicate_annotation"),
    *("interface_declaration", "type_alias_declaration", "ambient_declaration"),
    *("accessibility_modifier", "readonly", "override_modifier", "implements_clause"),
    "function_signature",
}
_ENDING_IN_A_TYPE = {"as_expression", "satisfies_expression", "non_null_expression"}
_DECLARING = {"optional_parameter", "public_field_definition", "variable_declarator"}
_MORE_THAN_TYPES = {"enum_declaration", "internal_module", "abstract_class_declaration"}


def without_types(source: str) -> str:
    """Every line keeps its number."""
    tree, spans = Tree(source, "TypeScript"), []
    for node in tree.nodes:
        is_a_mark = node.type in ("?", "!") and node.parent and node.parent.type in _DECLARING
        if node.type in _TYPES or is_a_mark:
            spans.append((node.start_byte, node.end_byte))
        elif node.type in _ENDING_IN_A_TYPE:
            spans.append((node.children[0].end_byte, node.end_byte))
    code = bytearray(tree.source)
    for start, end in spans:
        code[start:end] = re.sub(rb"[^\n]", b" ", code[start:end])
    return code.decode()


def needs_a_compiler(source: str) -> bool:
    """An enum, a namespace and a parameter that declares a field are more than types."""
    for node in Tree(source, "TypeScript").nodes:
        if node.type in ("accessibility_modifier", "readonly"):
            around = syntax.enclosing(node, {"formal_parameters", *_TYPES})
            if around and around.type == "formal_parameters":
                return True
        elif node.type in _MORE_THAN_TYPES:
            return True
    return False
