"""Cut a long source, such as one that begins with a library, down to what matters."""

import re
from collections import Counter
from collections.abc import Collection
from difflib import SequenceMatcher

from tree_sitter import Node

from bench.solvers.solver import Solver
from bench.submissions import syntax
from bench.submissions.syntax import Tree, text
from generators.sites import site_named

_MOST_BYTES = 16_000  # a whole solution is seldom a quarter as long
_MOST_LINES = 160
_ENTRIES = {"main", "solve", "solve_batch", "fewest", "fewest_batch"}
_TOP = {"module", "program", "translation_unit"}


def without_unused(tree: Tree, solver: Solver) -> Tree:
    """Replace the functions that nothing calls with blank lines, so line numbers stay."""
    entries = {*_ENTRIES, solver.function, site_named(solver.site).function}
    while len(tree.source) > _MOST_BYTES and tree.own_lines is None:
        uses = Counter(re.findall(r"\w+", tree.source.decode()))
        named = ((syntax.function_name(node), node) for node in _free_functions(tree))
        unused = [node for name, node in named if uses[name] == 1 and name not in entries]
        if not unused:
            break
        blanks = ((n.start_byte, n.end_byte, "\n" * text(n).count("\n")) for n in unused)
        tree = Tree(tree.with_replacements(blanks), tree.grammar)
    return tree


def restore_unused(whole: Tree, cut: Tree, edited: str) -> str:
    """The edits that were made to the cut source, in the whole one."""
    if whole is cut:
        return edited
    lines: list[str] = []
    after = edited.split("\n")
    changes = SequenceMatcher(None, cut.lines, after).get_opcodes()
    for change, first, stop, new_first, new_stop in changes:
        lines += whole.lines[first:stop] if change == "equal" else after[new_first:new_stop]
    return "\n".join(lines)


def likely_lines(tree: Tree, suspects: Collection[int]) -> Collection[int] | None:
    """Of a source that is still long, those nearest to a suspect or else to a queue."""
    used = sorted({syntax.line(node) for node in tree.nodes})
    if len(used) <= _MOST_LINES:
        return None
    centres = [*suspects] or [n for n in used if syntax.ENQUEUE.search(tree.lines[n - 1])][-4:]
    return set(
        sorted(used, key=lambda n: min(abs(n - c) for c in centres or used[-1:]))[:_MOST_LINES]
    )


def _free_functions(tree: Tree) -> list[Node]:
    """The functions but not the methods, which a library may call without being told."""
    return [
        node
        for node in tree.of_type(syntax.FUNCTIONS)
        if (node.parent and node.parent.type in _TOP) or "static" in text(node.children[0])
    ]
