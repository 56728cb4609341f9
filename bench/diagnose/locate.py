"""Give a wrong answer its line, without trying to repair it."""

from contextlib import suppress

from msgspec.structs import replace

from bench.diagnose import debug_prints, focus
from bench.diagnose.steps.divergence import first_wrong_step
from bench.results.schema import Failure
from bench.runners.interface import LoadedSolver
from bench.submissions.languages import tree_of
from generators import text


def locate_line(failure: Failure, loaded: LoadedSolver) -> Failure:
    is_steady = failure.verdict == "wrong" and failure.recurs == "always"
    if not is_steady or loaded.solver.kind == "built-in" or failure.mode not in ("call", "program"):
        return failure
    if (tree := tree_of(loaded.solver.snapshot)) is None:
        return failure
    tree = focus.without_unused(tree, loaded.solver)
    board, lines = text.parse(failure.board), []
    with suppress(OSError):  # the counterexample stands without a line
        if isinstance(failure.got, int):
            step = first_wrong_step(loaded, tree, board, failure.got)
            failure, lines = replace(failure, divergence=step), [step.line] if step else []
        elif not (loaded.in_process or loaded.solver.driven):
            edits = debug_prints.debugging(loaded, tree, board)
            lines = sorted({tree.line_at(edit.start) for edit in edits})
            failure = replace(failure, debug_lines=lines)
    if failure.line or not lines:  # a sanitizer may have named one
        return failure
    return replace(failure, line=lines[0], code=tree.lines[lines[0] - 1].strip())
