"""A copy of a C, C++, Java or JavaScript source that counts how often each statement runs."""

import json
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from bench.runners.worker.tracer import SLOTS
from bench.submissions import syntax
from bench.submissions.syntax import Tree, text

# The system's calls go by other names, since its headers would clash with the program's own.
C_SUPPORT = """static double *ladderbench_counts;
#ifdef _WIN32
void *ladderbench_open(const char *, int, int, void *, int, int, void *) __asm__("CreateFileA");
void *ladderbench_mapping(void *, void *, int, int, int, void *) __asm__("CreateFileMappingA");
void *ladderbench_view(void *, int, int, int, long long) __asm__("MapViewOfFile");
__attribute__((constructor(101))) static void ladderbench_map(void) {
    void *file = ladderbench_open(%(path)s, (int) 0xC0000000, 7, 0, 3, 0, 0);
    ladderbench_counts = (double *) ladderbench_view(ladderbench_mapping(file, 0, 4, 0, 0, 0), 2, 0, 0, 0);
}
#else
#define LADDERBENCH_NAME2(prefix, name) #prefix name
#define LADDERBENCH_NAME(prefix, name) LADDERBENCH_NAME2(prefix, name)
int ladderbench_open(const char *, int, ...) __asm__(LADDERBENCH_NAME(__USER_LABEL_PREFIX__, "open"));
void *ladderbench_mmap(void *, unsigned long, int, int, int, long)
    __asm__(LADDERBENCH_NAME(__USER_LABEL_PREFIX__, "mmap"));
__attribute__((constructor(101))) static void ladderbench_map(void) {
    ladderbench_counts = (double *) ladderbench_mmap(0, %(bytes)d, 3, 1, ladderbench_open(%(path)s, 2), 0);
}
#endif
"""
JAVA_SUPPORT = """
class LadderbenchCounts {
    static java.nio.DoubleBuffer counts;
    static {
        try (java.io.RandomAccessFile file = new java.io.RandomAccessFile(%(path)s, "rw")) {
            counts = file.getChannel().map(java.nio.channels.FileChannel.MapMode.READ_WRITE, 0, %(bytes)d)
                .order(java.nio.ByteOrder.nativeOrder()).asDoubleBuffer();
        } catch (java.io.IOException error) { throw new Error(error); }
    }
    static void hit(int slot) { counts.put(slot, counts.get(slot) + 1); }
}
"""
_PROBES = {  # the statement, and what goes before and after the source
    "C": ("++ladderbench_counts[%d];", C_SUPPORT, ""),
    "C++": ("++ladderbench_counts[%d];", C_SUPPORT, ""),
    "Java": ("LadderbenchCounts.hit(%d);", "", JAVA_SUPPORT),
    "JavaScript": (";++ladderbenchCounts[%d];", "", ""),  # the warm server supplies the table
}
_LISTS = syntax.BLOCKS | {"case_statement", "switch_case", "switch_block_statement_group"}
_NOT_RUN = {"case_statement", "labeled_statement", "import_statement", "export_statement"}


def counted(tree: Tree, counts: Path) -> tuple[str, list[int]]:
    """The copy, and the line that each of its slots counts."""
    probe, opening, ending = _PROBES[tree.language]
    lines: list[int] = []
    insertions = []
    for node, line in list(_places(tree))[:SLOTS]:
        count = probe % len(lines)
        lines.append(line)
        if node.parent and node.parent.type in _LISTS:
            insertions.append((node.start_byte, count))
        else:
            insertions += [(node.start_byte, f"{{ {count} "), (node.end_byte, " }")]
    return filled(opening, counts) + tree.with_insertions(insertions) + filled(
        ending, counts
    ), lines


def filled(support: str, table: Path) -> str:
    return support % {"path": json.dumps(str(table), ensure_ascii=False), "bytes": 8 * SLOTS}


def _places(tree: Tree) -> Iterator[tuple[Node, int]]:
    """Each statement with its line, and each loop's body with the line of the loop."""
    for node in filter(_can_be_counted, tree.nodes):
        yield node, syntax.line(node)
        if node.type in syntax.LOOPS and (body := node.child_by_field_name("body")):
            yield body, syntax.line(node)


def _can_be_counted(node: Node) -> bool:
    is_statement = node.type.endswith("_statement") or node.type in syntax.DECLARATIONS
    is_statement |= node.type in syntax.LOOPS
    if not is_statement or node.type in syntax.BLOCKS | _NOT_RUN or not (parent := node.parent):
        return False
    if parent.type in syntax.LOOPS and parent.child_by_field_name("body") != node:
        return False  # it is part of the loop's head
    if parent.type not in _LISTS | syntax.LOOPS | {"if_statement", "else_clause"}:
        return False
    # What follows a pragma, or a macro that stands for the head of a loop, must stay there.
    before = node.prev_named_sibling
    if parent.type in _LISTS and before and (before.type == "preproc_call" or before.has_error):
        return False
    function = syntax.enclosing(node, syntax.FUNCTIONS)
    return not (function and any(text(word) == "constexpr" for word in function.children))
