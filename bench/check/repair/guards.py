"""A missing visited test, mark or bounds check, written in the way that the program keeps track."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from bench.check import syntax
from bench.check.repair import edit
from bench.check.repair.edit import Edit, condition_of, replacing
from bench.check.repair.names import Names
from bench.check.repair.statements import in_a_block
from bench.check.syntax import Tree, line, text

_WRITE = re.compile(r"([\w.]+)\[(.+?)\]\s*=(?!=)\s*([^;]+);?")
_ADD = re.compile(r"([\w.]+)\.(add|insert|set|put)\((.+?)(?:,\s*(.+))?\);?")
_CONTAINS = {"Java": "contains", "JavaScript": "has", "C++": "count", "C": "count"}
_MOST_CELLS = 4  # expressions near a statement that may be the cell


@dataclass(frozen=True)
class _Test:
    """Templates in which `{}` is a cell."""

    new: str
    seen: str
    mark: str = ""
    cost: float = 0


def edits(tree: Tree, names: Names) -> Iterator[Edit]:
    tests = list(dict.fromkeys([*_visited_tests(tree, names), *_bounds_tests(tree)]))
    places = tree.of_type(
        {"expression_statement", "if_statement", "elif_clause", "for_statement", "else"}
    )
    for node in places:
        in_loop = syntax.enclosing(node, syntax.LOOPS) is not None
        function = syntax.enclosing(node, syntax.FUNCTIONS)
        recursive = (
            bool(function) and text(function).count(f"{syntax.function_name(function)}(") > 1
        )
        if not (in_loop or recursive):
            continue
        body = node.parent if node.type == "else" and node.parent else node
        for rank, cell in enumerate(_cells(body, names)):
            for test in tests:
                new, seen, mark = (
                    each.replace("{}", cell) for each in (test.new, test.seen, test.mark)
                )
                cost = 2.4 + test.cost + 0.35 * rank
                if not (syntax.ENQUEUE.search(text(body)) or recursive):
                    cost += 0.8
                yield from _guarded(
                    tree, node, _Test(new, seen, mark, cost), "continue" if in_loop else "return"
                )


def _guarded(tree: Tree, node: Node, test: _Test, leave: str) -> Iterator[Edit]:
    if node.type == "else":
        otherwise = f"elif {test.new}" if tree.is_python else f"else if ({test.new})"
        yield replacing(node, otherwise, test.cost)
        return
    if condition := condition_of(node):
        yield from _in_the_condition(tree, node, condition, test)
    mark, margin = edit.statement(tree, test.mark), edit.indent(tree, node)
    if in_a_block(node) and (not tree.is_python or margin is not None):
        skip = edit.conditional(tree, test.seen, edit.statement(tree, leave))
        yield edit.before(tree, node, skip, test.cost + 0.1)
        if test.mark:
            gap = " " if margin is None else f"\n{margin}"
            yield edit.before(tree, node, mark, test.cost + 0.1)
            yield edit.before(tree, node, skip + gap + mark, test.cost + 0.9)
    if node.type == "expression_statement" and syntax.ENQUEUE.search(text(node)):
        yield replacing(node, edit.conditional(tree, test.new, text(node)), test.cost)
        if test.mark:
            marking = edit.conditional(tree, test.new, mark, text(node))
            yield replacing(node, marking, test.cost + 0.4)


def _in_the_condition(tree: Tree, node: Node, condition: Node, test: _Test) -> Iterator[Edit]:
    both, either = (" and ", " or ") if tree.is_python else (" && ", " || ")
    body, old = text(node.child_by_field_name("consequence")), text(condition)
    if re.match(r"\{?\s*(?:continue|return|break)", body):
        joint, parts = either, [old, test.seen]
    else:
        joint, parts = both, [f"({old})" if either in old else old, test.new]
    yield replacing(condition, joint.join(parts), test.cost - 0.3)
    # A bounds test may have to come first, but a visited test hardly ever does.
    yield replacing(condition, joint.join(parts[::-1]), test.cost + (1.5 if test.mark else 0))


def _cells(node: Node, names: Names) -> list[str]:
    """Expressions that may be the cell: what is queued nearby, then the nearest variables."""
    found = []
    for part in syntax.walk(node):
        is_sum = (
            part.type in syntax.BINARY
            and text(part.children[1]) == "+"
            and not text(part).endswith("1")
        )
        is_lookup = part.type in syntax.SUBSCRIPTS or (
            part.type in syntax.CALLS and ".get(" in text(part)
        )
        statement = syntax.enclosing(part, {"expression_statement"})
        queued = statement is not None and syntax.ENQUEUE.search(text(statement))
        if (
            queued
            and (is_sum or is_lookup)
            and "++" not in text(part)
            and not syntax.ENQUEUE.search(text(part))
        ):
            found.append(text(part))
    reach = names.in_reach(node)
    inside = [text(n) for n in syntax.walk(node) if text(n) in reach and line(n) <= line(node) + 3]
    return list(dict.fromkeys([*found[:2], *inside, *reach]))[:_MOST_CELLS]


def _visited_tests(tree: Tree, names: Names) -> Iterator[_Test]:
    true = {"Python": "True", "C": "1"}.get(tree.language, "true")
    negated = "not " if tree.is_python else "!"
    source = text(tree.root)
    for node in tree.of_type({"expression_statement"}):
        if write := _WRITE.fullmatch(text(node)):
            table, index, value = write.groups()
            if "++" in index or not (
                value in ("True", "true", "1") or "+" in value or value in ("0", "-1")
            ):
                continue
            entry = f"{table}[{{}}]"
            mark = f"{entry} = {value}"
            if value.lower() == "true" or tree.language != "Java":
                yield _Test(f"{negated}{entry}", entry, mark)
            if value.lower() != "true":
                for unseen in "0", "-1":
                    if unseen == "0" or "-1" in source:
                        yield _Test(f"{entry} == {unseen}", f"{entry} != {unseen}", mark, 0.2)
                if tree.is_python and re.search(rf"{re.escape(table)}\s*=\s*(?:\{{|dict)", source):
                    yield _Test(f"{{}} not in {table}", f"{{}} in {table}", mark)
                if tree.language == "JavaScript":
                    yield _Test(f"{entry} === undefined", f"{entry} !== undefined", mark, 0.4)
            if "+" in value:
                yield _Test(f"{value} < {entry}", f"{entry} <= {value}", mark, 0.2)
        elif (add := _ADD.fullmatch(text(node))) and not re.search(
            rf"{re.escape(add[1])}\.(?:poll|pop|remove)", source
        ):
            table, method, _, value = add.groups()
            contains = "containsKey" if method == "put" else _CONTAINS.get(tree.language)
            seen = f"{table}.{contains}({{}})" if contains else f"{{}} in {table}"
            mark = f"{table}.{method}({{}}, {value})" if value else f"{table}.{method}({{}})"
            yield _Test(f"!{seen}" if contains else f"{{}} not in {table}", seen, mark)
    # A table that is tested or declared, but never written, lacks its mark.
    for table in sorted(
        set(re.findall(r"(?:!\s*|not\s+|if\s*\(?\s*)(\w+)\[", source))
        | set(re.findall(r"(\w+)\[[^\]\n]+\]\s*={2,3}\s*(?:0|[fF]alse)", source))
    ):
        yield _Test(f"{negated}{table}[{{}}]", f"{table}[{{}}]", f"{table}[{{}}] = {true}", 0.3)
    for table in sorted(
        set(re.findall(r"\bin (\w+)", source) + re.findall(r"(\w+)\.(?:has|contains)\(", source))
    ):
        if re.search(rf"\b{table}\b[^=\n]*=[^\n]*(?:[sS]et|\{{\s*\w+\s*\}})", source):
            seen = (
                f"{{}} in {table}"
                if tree.is_python
                else f"{table}.{_CONTAINS[tree.language]}({{}})"
            )
            yield _Test(
                f"{{}} not in {table}" if tree.is_python else f"!{seen}",
                seen,
                f"{table}.add({{}})",
                0.3,
            )


def _bounds_tests(tree: Tree) -> Iterator[_Test]:
    """The goal is whatever a cell is compared with, or else 100."""
    compared = re.findall(
        r"\w\s*={2,3}\s*([A-Za-z_][\w.]*(?:\s*\*+\s*\w+)?|\d\d+)(?![\w\[(])", text(tree.root)
    )
    goals = [
        goal
        for goal in dict.fromkeys(compared)
        if goal.lower() not in ("true", "false", "null", "none", "undefined")
    ]
    for goal in goals[:2] or ["100"]:
        yield _Test(f"{{}} <= {goal}", f"{{}} > {goal}", cost=0.3)
