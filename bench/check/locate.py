"""Give a wrong answer its line, without trying to repair it."""

from contextlib import suppress

from msgspec.structs import replace

from bench.check import focus, prints
from bench.check.steps.divergence import first_wrong_step
from bench.results.schema import Failure
from bench.runners.interface import Ways
from bench.runners.program.languages import tree_of
from generators import text


def located(failure: Failure, ways: Ways) -> Failure:
    is_steady = failure.verdict == "wrong" and failure.recurs == "always"
    if not is_steady or ways.solver.kind == "built-in" or failure.mode not in ("call", "program"):
        return failure
    if (tree := tree_of(ways.solver.snapshot)) is None:
        return failure
    tree = focus.without_unused(tree, ways.solver)
    board, lines = text.parse(failure.board), []
    with suppress(OSError):  # the counterexample stands without a line
        if isinstance(failure.got, int):
            step = first_wrong_step(ways, tree, board, failure.got, ways.folder())
            failure, lines = replace(failure, divergence=step), [step.line] if step else []
        elif not (ways.in_process or ways.solver.driven):
            edits = prints.debugging(ways, tree, board, ways.folder())
            lines = sorted({tree.line_at(edit.start) for edit in edits})
            failure = replace(failure, debug_lines=lines)
    if failure.line or not lines:  # a sanitizer may have named one
        return failure
    return replace(failure, line=lines[0], code=tree.lines[lines[0] - 1].strip())
