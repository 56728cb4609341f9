"""Sentences on why a failure happens."""

from collections.abc import Iterator

from bench.boards.traits import TRAITS
from bench.formatting import join_with_and, pluralise
from bench.results.schema import Divergence, Failure, Pattern, SolverResult
from generators import Board, reference

_UNSTEADY = {
    "sometimes": "It is not deterministic: on this same board it does not always do the same.",
    "after-other-boards": (
        "Alone, this board is answered rightly. It fails only after or beside other boards, so the "
        "solver keeps state between them, such as a global that is not reset."
    ),
}
_SOUND = {
    "queue": "A sound search queues each of the {cells:,} cells at most once. Look for a missing "
    "visited test, one that tests one cell and marks another, or one that lets a tie through.",
    "call": "A sound search visits each of the {cells:,} cells only a few times. Look for a "
    "missing visited test, or one that lets a tie through.",
    "loop": "A sound search needs about one turn for each of the {cells:,} cells.",
}


def explain(solver: SolverResult, failure: Failure, board: Board | None) -> Iterator[str]:
    tried = solver.boards_by_mode.get(failure.mode, solver.boards)
    if failure.recurs != "always":
        yield _UNSTEADY[failure.recurs]
    if failure.blow_up and board:
        ran = f"Line {failure.line} runs over {failure.blow_up.times:,} times on this board."
        yield f"{ran} {_SOUND[failure.blow_up.kind].format(cells=board.cells)}"
    elif failure.verdict in ("timeout", "memory") and board and board.cells <= 400:
        yield (
            "A search that queues each cell once needs a few hundred steps here. Look for a loop "
            "that does not end, or a cell that is queued again: after a jump, or on a tie."
        )
    if failure.divergence and board:
        yield _wrong_step(failure.divergence, board)
    if lines := failure.debug_lines:
        numbers = f"line{'s' if lines[1:] else ''} {join_with_and(list(map(str, lines)))}"
        yield f"Without what is printed on {numbers}, the output is one number, as it must be."
    if failure.mistake and failure.match:
        alike, compared = failure.match.alike, failure.match.compared
        share = f"all {alike:,}" if alike == compared else f"{alike:,} of {compared:,}"
        lesson = failure.lesson[:1].lower() + failure.lesson[1:]
        yield f"On {share} boards it answers like {failure.mistake}: {lesson}"
    elif failure.pattern:
        yield _pattern(failure.pattern)
    elif board and not failure.divergence and (clue := _clue(board, failure)):
        yield clue
    if solver.wrong_boards and tried > 1 and isinstance(failure.got, int) and not failure.pattern:
        verb = "is wrong" if len(solver.failures) == 1 else "fails"
        yield f"It {verb} on {solver.wrong_boards:,} of {pluralise(tried, 'board')}."
    if (
        failure.recurs == "always"
        and failure.shrunk_from
        and not (failure.minimal or failure.blow_up)
    ):
        yield "Shrinking stopped early, so a smaller board may fail too."


def _wrong_step(step: Divergence, board: Board) -> str:
    opening, jumps = f"It first goes wrong on line {step.line}", board.jumps
    if step.kind == "answer":
        search = (
            f"Its search reaches the goal in {pluralise(step.expected, 'roll')}, which is right"
        )
        return f"{search}, but line {step.line} answers {step.got}."
    if step.kind in ("missing", "unseen"):
        way = f"A best route goes from {step.origin} to {step.cell} on roll {step.expected}"
        if step.lands and step.lands != step.cell:
            way += f", by the {_jump(step.lands, step.cell)} on {step.lands}"
        later = (
            f"reaches {step.cell} only on roll {step.got}" if step.got else "never takes that step"
        )
        if step.kind == "unseen":
            return f"{way}, but the search {later}. Line {step.line} is where it would be taken."
        return f"{opening}. {way}, but the search {later}."
    opening += f", which gives cell {step.cell} a count of {pluralise(step.got or 0, 'roll')}"
    if step.kind == "stays" and step.cell in jumps:
        leads = f"its {_jump(step.cell, jumps[step.cell])} leads to {jumps[step.cell]}"
        return f"{opening}. The search then moves on from there, but no one can stay: {leads}."
    if step.expected < 0:
        return f"{opening}. No one can get there."
    return f"{opening}. No one gets there in fewer than {step.expected}."


def _jump(start: int, end: int) -> str:
    return "ladder" if start < end else "snake"


def _pattern(pattern: Pattern) -> str:
    value, boards = pattern.value, pluralise(pattern.boards_with, "board")
    if pattern.kind == "constant":
        often = f"whatever the input, on all {boards}"
        if pattern.boards_without:
            often = f"on {boards}, and something else on only {pattern.boards_without:,}"
        return f"It prints {value} {often}."
    if pattern.kind == "offset":
        size = "one" if abs(value) == 1 else abs(value)
        error = f"{size} too {'many' if value > 0 else 'few'}"
        if pattern.wrong_with == pattern.boards_with:
            return f"It is always {error}, on all {boards}."
        return f"It is {error} on {pattern.wrong_with:,} of {boards}."
    trait = TRAITS.get(pattern.kind)
    described = trait.phrase(trait.after_boards, value) if trait else "of one kind"
    return (
        f"It is wrong on {pattern.wrong_with:,} of {boards} {described}, and on "
        f"{pattern.wrong_without:,} of the other {pattern.boards_without:,}."
    )


def _clue(board: Board, failure: Failure) -> str:
    """On a small board, a fact that points at the cause without claiming to know it."""
    if not isinstance(failure.got, int) or failure.recurs != "always" or board.cells > 400:
        return ""
    jumps, unused = board.jumps, []
    for start, end in jumps.items():
        rest = Board.from_jumps({s: e for s, e in jumps.items() if s != start}, board.cells)
        if reference.answer(rest) == failure.got:
            unused.append(f"the {_jump(start, end)} {start} -> {end}")
    if unused:
        return f"A clue, which may be chance: {failure.got} is right without {' or '.join(unused)}."
    snakes = sum(roll.rests < roll.lands for roll in reference.route(board))
    return f"The route shown goes down {pluralise(snakes, 'snake')}." if snakes else ""
