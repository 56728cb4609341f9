"""A copy of a source that logs the values of chosen expressions, in the order of their use.

Each expression becomes `seen(probe, expression)`, which gives the value back. The log is a file of
doubles: their count, and then a probe and a value in turn. 0.5 stands for all but whole numbers.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tree_sitter import Node

from bench.diagnose import probes
from bench.runners.interface import Fault, LoadedSolver, VariantBuilder, usual_mode
from bench.runners.worker import tracer
from bench.runners.worker.tracer import SLOTS
from bench.submissions import syntax
from bench.submissions.syntax import Tree, text
from generators import Board

Entry = tuple[int, int | None]  # a probe, and the value that it saw

_SECONDS = 2
_C_NOTE = """
static void ladderbench_note(int probe, double value) {
    int at = (int) ladderbench_counts[0];
    if (8 * (at + 2) >= %(bytes)d) return;
    ladderbench_counts[0] = at + 2, ladderbench_counts[at + 1] = probe;
    ladderbench_counts[at + 2] = value;
}
"""
_WHOLE_TYPES = ("short", "int", "long", "long long", "unsigned", "unsigned long", "unsigned char")
_C = f"""
#define ladderbench_seen(probe, ...) ({{ __auto_type ladderbench_value = (__VA_ARGS__); \\
    ladderbench_note(probe, _Generic(ladderbench_value, \\
        {"".join(f"{name}: ladderbench_value, " for name in _WHOLE_TYPES)} default: 0.5)); \\
    ladderbench_value; }})
"""
_CPP = f"""
{"".join(f"static double ladderbench_number({name} n) {{ return n; }}" for name in _WHOLE_TYPES)}
template <class T> double ladderbench_number(const T &) {{ return 0.5; }}
template <class T> T &&ladderbench_seen(int probe, T &&value) {{
    ladderbench_note(probe, ladderbench_number(value));
    return static_cast<T &&>(value);
}}
"""
_JAVA_SEEN = "static {0} seen(int probe, {1} value) {{ note(probe, {2}); return value; }}\n"
_JAVA = f"""
class LadderbenchLog {{
    static void note(int probe, double value) {{
        int at = (int) LadderbenchCounts.counts.get(0);
        if (8 * (at + 2) >= %(bytes)d) return;
        LadderbenchCounts.counts.put(0, at + 2).put(at + 1, probe).put(at + 2, value);
    }}
    {"".join(_JAVA_SEEN.format(t, t, "value") for t in ("byte", "short", "char", "int", "long", "double"))}
    {_JAVA_SEEN.format("boolean", "boolean", 0.5)}
    {_JAVA_SEEN.format("<T> T", "T", "value instanceof Number ? ((Number) value).doubleValue() : 0.5")}
}}
"""
_JAVASCRIPT = """
;function ladderbenchSeen(probe, value) {
  const log = ladderbenchCounts, at = log[0];
  if (at + 2 < log.length) log.set([probe, typeof value === "number" ? value : 0.5], at + 1), log[0] += 2;
  return value;
}
"""
# No line is added to Python, since a function from a notebook is found by its first line.
_PYTHON = (
    "(globals().get('ladderbench') or globals().setdefault('ladderbench', "
    f"__import__('runpy').run_path({tracer.__file__.replace('%', '%%')!r})['logger'](%(path)s)))"
)
_FORMS = {  # the function, and what goes before and after the source
    "C": ("ladderbench_seen", probes.C_SUPPORT + _C_NOTE + _C, ""),
    "C++": ("ladderbench_seen", probes.C_SUPPORT + _C_NOTE + _CPP, ""),
    "Java": ("LadderbenchLog.seen", "", probes.JAVA_SUPPORT + _JAVA),
    "JavaScript": ("ladderbenchSeen", "", _JAVASCRIPT),
    "Python": (_PYTHON, "", ""),
}


class ValueLog:
    """Probe n is `nodes[n]`. A statement's probe logs that it is about to run."""

    def __init__(
        self, loaded: LoadedSolver, tree: Tree, nodes: Sequence[Node], folder: Path
    ) -> None:
        path = folder / "log"
        self._table = np.memmap(path, np.float64, "w+", shape=SLOTS)
        self._builder: VariantBuilder = loaded.variant_builder(
            usual_mode(loaded), None if tree.is_python else path
        )
        seen, opening, ending = (probes.filled(part, path) for part in _FORMS[tree.language])
        source = opening + tree.with_insertions(_insertions(tree, nodes, seen)) + ending
        (self._variant,) = self._builder.build([source])

    def run(self, board: Board) -> tuple[int | Fault, list[Entry]]:
        """The answer and the log. A log that has overflowed is given as empty."""
        self._table[0] = 0
        got = self._variant(board, _SECONDS) if self._variant else Fault("compile-error")
        used = int(self._table[0])
        pairs = self._table[1 : 1 + used].reshape(-1, 2).tolist() if used < SLOTS - 2 else []
        return got, [(int(probe), int(n) if n.is_integer() else None) for probe, n in pairs]

    def close(self) -> None:
        self._builder.stop()
        del self._table  # Windows cannot delete a file that is mapped


def _insertions(tree: Tree, nodes: Sequence[Node], seen: str) -> Iterator[tuple[int, str]]:
    """Where several meet, what closes comes first, and the outer one opens before the inner."""
    found = []
    for probe, node in enumerate(nodes):
        before, after = f"{seen}({probe}, ", ")"
        if node.type == "shorthand_property_identifier":
            before = f"{text(node)}: {before}"
        elif syntax.is_statement(node) and tree.is_python:
            before, after = f"{before}0); ", ""
        elif syntax.is_statement(node):
            before, after = f"{{ {before}0); ", " }"
        elif node.parent and node.parent.type in syntax.LOOPS and tree.is_python:
            before, after = f"{before}1) and (", ")"  # a condition, which counts the loop's turns
        size = node.end_byte - node.start_byte + syntax.is_statement(node)
        found += [(node.start_byte, 1, -size, before), (node.end_byte, 0, size, after)]
    return ((place, new) for place, _, _, new in sorted(found))
