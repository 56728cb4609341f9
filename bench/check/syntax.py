"""A source's syntax tree, from tree-sitter, with one vocabulary for the five languages."""

import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module

from tree_sitter import Language, Node, Parser

from bench.runners.program.languages import BY_SUFFIX
from bench.runners.solver import Snapshot

_GRAMMARS = {"Python": "python", "C": "c", "C++": "cpp", "Java": "java", "JavaScript": "javascript"}

# The grammars' names for the same things.
BLOCKS = {"block", "compound_statement", "statement_block", "module", "program", "constructor_body"}
CALLS = {"call", "call_expression", "method_invocation"}
SUBSCRIPTS = {"subscript", "subscript_expression", "array_access"}
MEMBERS = {"attribute", "field_expression", "field_access", "member_expression"}
NUMBERS = {"integer", "number", "number_literal", "decimal_integer_literal"}
BINARY = {"binary_expression", "binary_operator", "boolean_operator", "comparison_operator"}
LOGICAL = {"&&", "||", "and", "or"}
ASSIGNMENTS = {
    *("assignment", "assignment_expression"),
    *("augmented_assignment", "augmented_assignment_expression"),
}
DECLARATIONS = {"declaration", "local_variable_declaration", "lexical_declaration"}
FUNCTIONS = {
    *("function_definition", "function_declaration", "function_expression", "arrow_function"),
    *("method_declaration", "method_definition", "constructor_declaration", "lambda_expression"),
}
LOOPS = {
    *("while_statement", "do_statement", "for_statement", "for_in_statement"),
    *("for_range_loop", "enhanced_for_statement"),
}
STRINGS = {
    *("string", "string_literal", "template_string", "raw_string_literal", "system_lib_string"),
    *("char_literal", "character_literal", "regex", "text_block"),
}
ENQUEUE = re.compile(
    r"\b(?:append(?:left)?|push(?:_back|_front)?|emplace\w*|add(?:First|Last)?|offer\w*|put(?:_nowait)?"
    r"|heappush|unshift|en[qQ]\w*|insert|extend)\s*\(|\+\+[^\]]*\]\S*\s*=[^=]|\+=\s*[\[(]"
)


class Tree:
    def __init__(self, source: str, language: str, lines: range | None = None) -> None:
        self.source, self.language = source.encode(errors="replace"), language
        grammar = import_module(f"tree_sitter_{_GRAMMARS[language]}").language()
        self.root = Parser(Language(grammar)).parse(self.source).root_node
        self._lines = lines

    @staticmethod
    def of(snapshot: Snapshot | None) -> "Tree | None":
        if snapshot is None or not can_parse(snapshot):
            return None
        return Tree(snapshot.text, _language(snapshot), snapshot.lines)

    @property
    def is_python(self) -> bool:
        return self.language == "Python"

    def literal(self, truth: bool) -> str:
        if self.language == "C":
            return str(int(truth))
        return str(truth) if self.is_python else str(truth).lower()

    def negated(self, condition: str) -> str:
        return f"not {condition}" if self.is_python else f"!{condition}"

    @cached_property
    def nodes(self) -> list[Node]:
        """Those of the solver's own lines, in order, but for what is inside a string."""
        return [n for n in walk(self.root) if self._lines is None or line(n) in self._lines]

    def of_type(self, types: set[str]) -> list[Node]:
        return [node for node in self.nodes if node.type in types]

    def replaced(self, start: int, end: int, new: str) -> str:
        return (self.source[:start] + new.encode() + self.source[end:]).decode(errors="replace")


def can_parse(snapshot: Snapshot | None) -> bool:
    return snapshot is not None and _language(snapshot) in _GRAMMARS


def _language(snapshot: Snapshot) -> str:
    language = BY_SUFFIX.get(".py" if snapshot.lines else snapshot.path.suffix.lower())
    return language.name if language else ""


def walk(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        if node.type not in STRINGS:
            waiting += reversed(node.children)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def enclosing(node: Node, types: set[str]) -> Node | None:
    return next((each for each in ancestors(node) if each.type in types), None)


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def operator(node: Node | None) -> str:
    return text(node.children[1]) if node and node.type in BINARY else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def function_name(function: Node | None) -> str:
    named = re.search(r"(\w+)\s*\(", text(function)) if function else None
    if function and function.parent and function.parent.type == "variable_declarator":
        return text(function.parent.child_by_field_name("name"))
    return named[1] if named else ""
