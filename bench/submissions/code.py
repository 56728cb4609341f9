"""Small facts about a source: its words outside comments and strings, and its Java classes."""

import re

from bench.submissions.syntax import Tree, text

_JAVA_TYPES = {f"{kind}_declaration" for kind in ("class", "interface", "enum", "record")}
_LITERALS = re.compile(
    r'"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|//.*|/\*(?s:.*?)\*/'
)


def bare(source: str) -> str:
    """The source with spaces for its comments and strings. Every position stays as it was."""
    return _LITERALS.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source)


def without_comments(source: str) -> str:
    return _LITERALS.sub(lambda found: " " if found[0].startswith("/") else found[0], source)


def public_class(source: str) -> str:
    """javac wants a file named for its public top-level type."""
    for node in Tree(source, "Java").root.children:
        modifiers = [word.type for child in node.children[:1] for word in child.children]
        if node.type in _JAVA_TYPES and "public" in modifiers:
            return text(node.child_by_field_name("name"))
    return "Main"


def has_classless_main(source: str) -> bool:
    methods = (n for n in Tree(source, "Java").root.children if n.type == "method_declaration")
    return any(text(node.child_by_field_name("name")) == "main" for node in methods)


def outer_classes(source: str) -> list[str]:
    classes = (n for n in Tree(source, "Java").root.children if n.type == "class_declaration")
    return [text(node.child_by_field_name("name")) for node in classes]
