"""Join several C or C++ programs into one source, each with names of its own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from bench.submissions import syntax
from bench.submissions.syntax import Tree, text

_SET_ASIDE = re.compile(r"^[ \t]*#[ \t]*(?:include|pragma).*", re.M)
_FOR_THE_HEADER = re.compile(r"^[ \t]*#[ \t]*(?:include|if|el|endif)(?:.*\\\n)*.*", re.M)
_DEFINED = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)", re.M)
_WITH_A_BODY = {"struct_specifier", "union_specifier", "enum_specifier"}
_DISPATCH = """
#line 1 "dispatch"
typedef int (*ladderbench_main)(int, char **);
static ladderbench_main ladderbench_mains[] = {%s};
int main(int count, char **words) { return ladderbench_mains[atoi(words[1])](1, words); }
"""


@dataclass(frozen=True)
class LinkedPart:
    code: str
    main: str


def includes(source: str) -> str:
    """Under the same conditions as in the source, so that one for `LOCAL` stays out."""
    return "\n".join([*_FOR_THE_HEADER.findall(source), "#include <stdlib.h>", ""])


def isolate(source: str, grammar: str, number: int) -> LinkedPart:
    """The source without its includes, with a `main` that returns, and with its macros undone."""
    tree = Tree(_SET_ASIDE.sub("", source), grammar)
    code = tree.source
    for function in reversed(list(_functions(tree.root))):
        returns = text(function.child_by_field_name("type"))
        if syntax.function_name(function) == "main" and returns != "void":
            code = code[: function.end_byte - 1] + b" return 0; }" + code[function.end_byte :]
    macros = set(_DEFINED.findall(source))
    body = f'\n#line 1 "variant{number}"\n{code.decode()}\n{_undefined(macros)}'
    if grammar == "cpp":
        return LinkedPart(f"namespace variant{number} {{{body}}}\n", f"variant{number}::main")
    # C has no namespaces, so a macro gives each of its global names a suffix.
    names = {"main", *_global_names(tree)} - macros
    renamed = "".join(f"\n#define {name} {name}_variant{number}" for name in sorted(names))
    return LinkedPart(renamed + body + _undefined(names), f"main_variant{number}")


def link(parts: Iterable[LinkedPart]) -> str:
    mains = ", ".join(f"(ladderbench_main) {part.main}" for part in parts)
    return "".join(part.code for part in parts) + _DISPATCH % mains


def _functions(node: Node) -> Iterator[Node]:
    """Those at the top level. This runs for every edit, so it looks no deeper."""
    for child in node.children:
        if child.type == "function_definition":
            yield child
        elif child.type.startswith("preproc") or child.type == "ERROR":
            yield from _functions(child)


def _undefined(names: set[str]) -> str:
    return "".join(f"#undef {name}\n" for name in sorted(names))


def _global_names(tree: Tree) -> Iterator[str]:
    functions = tree.of_type({"function_definition"})
    yield from map(syntax.function_name, functions)
    for node in tree.nodes:
        if syntax.enclosing(node, {"compound_statement"}):
            continue
        if node.type in ("declaration", "type_definition"):
            declarators = node.children_by_field_name("declarator")
            yield from (
                syntax.declared_name(each) for each in declarators if not _is_prototype(each)
            )
        elif node.type == "enumerator" or (
            node.type in _WITH_A_BODY and node.child_by_field_name("body")
        ):
            yield from map(text, node.children_by_field_name("name"))


def _is_prototype(declarator: Node) -> bool:
    """It may be of a library's function, which must keep its name."""
    return any(
        node.type == "function_declarator" and node.children[0].type == "identifier"
        for node in syntax.walk(declarator)
    )
