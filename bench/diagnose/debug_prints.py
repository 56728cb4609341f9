"""Find the statements that print debugging output."""

from collections.abc import Iterable
from contextlib import closing
from operator import eq

from bench.boards.chunks import plain_boards
from bench.diagnose.probes import Instrumented
from bench.diagnose.repair import edit
from bench.runners.interface import LoadedSolver, usual_mode
from bench.submissions import syntax
from bench.submissions.syntax import Tree
from generators import Board, reference

_SECONDS = 2


def debugging(loaded: LoadedSolver, tree: Tree, failing: Board) -> list[edit.Edit]:
    """The edits that remove them. Then the program prints only a number, at times the right one."""
    boards = [failing, *plain_boards(loaded.solver.site)]
    statements = list(filter(syntax.prints, tree.of_type({"expression_statement"})))
    with closing(Instrumented(loaded, tree, statements)) as instrumented:
        printed = [[probe for probe, _ in instrumented.log(board)[1]] for board in boards]
    used = {probe for probes in printed for probe in probes}
    ends = [{probes[at] for probes in printed if probes} for at in (-1, 0)]
    choices = [
        [
            *_prompts(tree),
            *(edit.remove_statement(tree, statements[p]) for p in sorted(used - answers)),
        ]
        for answers in [*ends, *({probe} for probe in sorted(used, reverse=True)[:8])]
    ]
    builder = loaded.variant_builder(usual_mode(loaded))
    try:
        variants = builder.build([edit.apply_edits(tree, choice) for choice in choices])
        answers = [
            [variant(b, _SECONDS) for b in boards] if variant else [None] for variant in variants
        ]
    finally:
        builder.stop()
    right = [reference.answer(board) for board in boards]
    sound = [at for at, got in enumerate(answers) if all(isinstance(n, int) for n in got)]
    scores = {at: sum(map(eq, answers[at], right)) for at in sound}
    return choices[max(scores, key=scores.__getitem__)] if any(scores.values()) else []


def _prompts(tree: Tree) -> Iterable[edit.Edit]:
    for call in tree.of_type({"call"}):
        arguments = call.child_by_field_name("arguments")
        if syntax.called(call) == ("", "input") and arguments and arguments.named_children:
            yield edit.replace_node(arguments, "()", 0)
