"""Small facts about C-like source text, for which no parser is needed."""

import re
from collections.abc import Iterator

_LITERALS = re.compile(
    r'"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|//.*|/\*(?s:.*?)\*/'
)


def bare(source: str) -> str:
    """The source with spaces for its comments and strings. Every position stays as it was."""
    return _LITERALS.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source)


def public_class(source: str) -> str:
    """javac wants a file named for its public top-level type."""
    declaration = r"\bpublic\s+(?:\w+\s+)*?(?:class|interface|enum|record)\s+([\w$]+)"
    return next(_outside_braces(declaration, source), "Main")


def outer_classes(source: str) -> list[str]:
    return list(_outside_braces(r"\bclass\s+([\w$]+)", source))


def _outside_braces(pattern: str, source: str) -> Iterator[str]:
    code = bare(source)
    for found in re.finditer(pattern, code):
        if code.count("{", 0, found.start()) == code.count("}", 0, found.start()):
            yield found[1]


def closing_brace(code: str, opening: int) -> int:
    depth = 0
    for found in re.compile(r"[{}]").finditer(code, opening):
        depth += 1 if found[0] == "{" else -1
        if not depth:
            return found.start()
    return len(code)
