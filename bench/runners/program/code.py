"""Small facts about C-like source text, for which no parser is needed."""

import re

_LITERALS = re.compile(
    r'"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|//.*|/\*(?s:.*?)\*/'
)


def bare(source: str) -> str:
    """The source with spaces for its comments and strings. Every position stays as it was."""
    return _LITERALS.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source)


def public_class(source: str) -> str:
    """javac wants a file named for its public top-level type."""
    code = bare(source)
    declaration = r"\bpublic\s+(?:\w+\s+)*?(?:class|interface|enum|record)\s+([\w$]+)"
    for found in re.finditer(declaration, code):
        if code.count("{", 0, found.start()) == code.count("}", 0, found.start()):
            return found[1]
    return "Main"


def closing_brace(code: str, opening: int) -> int:
    depth = 0
    for found in re.compile(r"[{}]").finditer(code, opening):
        depth += 1 if found[0] == "{" else -1
        if not depth:
            return found.start()
    return len(code)
