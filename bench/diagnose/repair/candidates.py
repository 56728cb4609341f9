"""Every edit worth trying on a source, the likeliest first."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from bench.diagnose.repair import edit
from bench.diagnose.repair.edit import Edit
from bench.diagnose.repair.rules import (
    branches,
    grids,
    guards,
    moves,
    operators,
    statements,
    values,
)
from bench.diagnose.repair.variables import Variables
from bench.submissions import syntax
from bench.submissions.syntax import Tree

RULES = (operators, values, statements, guards, branches, moves, grids)
_LONGEST_LINE = 400
_SAME_ON_BOTH_SIDES = re.compile(
    r"(?:^|[(&|;]|if|and|or)\s*(\w+) (?:[<>=!]=*|-) \1\s*(?:$|[):;&|]|else|and|or)"
    r"|(\w+\[\w+\]) = \2 =|\(([a-z]\w*), \3\)"
)


@dataclass(frozen=True)
class Candidate:
    tree: Tree
    edit: Edit
    old: str  # the line on which the edit begins
    new: str

    @property
    def source(self) -> str:
        """The edited source. It is not stored, since a long source has thousands of candidates."""
        return edit.apply_edits(self.tree, [self.edit])

    @property
    def preference(self) -> tuple[float, int, str]:
        """A sort key that puts ordinary and short edits first. A deletion counts for little."""
        blocks = SequenceMatcher(None, self.old, self.new).get_matching_blocks()
        same = sum(block.size for block in blocks)
        size = len(self.new) - same + (len(self.old) - same) / 8
        return self.edit.cost + size / 30, self.edit.start, self.new

    @property
    def numbers(self) -> tuple[int, int] | None:
        """The old number and the new, if the edit only changes a number."""
        old = self.tree.source[self.edit.start : self.edit.end]
        return (int(old), int(self.edit.new)) if old.isdigit() and self.edit.new.isdigit() else None


def candidates(tree: Tree, suspect_lines: Collection[int] = ()) -> list[Candidate]:
    ranked: dict[object, tuple[float, Candidate]] = {}
    variables, uses = Variables(tree), Counter(re.findall(r"\w+", tree.own_text))
    unused = {name for name in variables.names if uses[name] == 1}
    for each in _allowed(tree, variables):
        line = tree.line_at(each.start)
        first, last = tree.line_starts[line - 1], tree.line_starts[line] - 1
        if last - first > _LONGEST_LINE:
            continue
        new = (
            tree.source[first : each.start] + each.new.encode() + tree.source[each.end : last]
        ).decode()
        old, key = tree.lines[line - 1], (line, new.strip() and new, each.others)
        # Such as `n < n` would only be an obscure way to write something simpler.
        is_obscure = len(_SAME_ON_BOTH_SIDES.findall(new)) > len(_SAME_ON_BOTH_SIDES.findall(old))
        if new == old or is_obscure:
            continue
        is_suspect = any(-6 <= line - suspect <= 2 for suspect in suspect_lines)
        cost = each.cost - 0.7 if is_suspect else each.cost
        if unused.intersection(re.findall(r"\w+", each.new)):
            cost -= 1.5  # a variable that is never used was surely meant to be
        if key not in ranked or cost < ranked[key][0]:
            ranked[key] = cost, Candidate(tree, each, old, new)
    return [candidate for _, candidate in sorted(ranked.values(), key=lambda each: each[0])]


def _allowed(tree: Tree, variables: Variables) -> Iterator[Edit]:
    """Yield every rule's edits, except those that touch a string or an annotation."""
    kept = bytearray(len(tree.source) + 1)
    for node in tree.of_type(syntax.STRINGS | {"type"}):
        kept[node.start_byte : node.end_byte] = b"\1" * (node.end_byte - node.start_byte)
    for each in (each for rule in RULES for each in rule.edits(tree, variables)):
        parts = [each, *each.others]
        is_one_line = b"\n" not in tree.source[each.start : each.end].rstrip(b"\n")
        touches = any(1 in kept[part.start : part.end] for part in parts)
        if is_one_line and not (touches or re.search("[\"'`]", each.new)):
            yield each
