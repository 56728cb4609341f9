"""Sentences on why a failure happens."""

from collections.abc import Iterator

from bench.results.schema import Failure, Pattern, SolverResult
from bench.wording import counted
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
    if failure.mistake:
        alike, compared = (
            (failure.match.alike, failure.match.compared) if failure.match else (tried, tried)
        )
        share = f"all {alike:,}" if alike == compared else f"{alike:,} of {compared:,}"
        lesson = failure.lesson[:1].lower() + failure.lesson[1:]
        yield f"On {share} boards it answers like {failure.mistake}: {lesson}"
    elif failure.pattern:
        yield _pattern(failure.pattern)
    elif board and (clue := _clue(board, failure)):
        yield clue
    if solver.wrong_boards and tried > 1 and isinstance(failure.got, int) and not failure.pattern:
        yield f"It is wrong on {solver.wrong_boards:,} of {counted(tried, 'board')}."
    if (
        failure.recurs == "always"
        and failure.shrunk_from
        and not (failure.minimal or failure.blow_up)
    ):
        yield "Shrinking stopped early, so a smaller board may fail too."


def _pattern(pattern: Pattern) -> str:
    value, boards = pattern.value, counted(pattern.boards_with, "board")
    if pattern.kind == "constant":
        often = f"whatever the input, on all {boards}"
        if pattern.boards_without:
            often = f"on {boards}, and something else on only {pattern.boards_without:,}"
        doubt = "Is a sample still written into it, or is the input never used?"
        return f"It prints {value} {often}. {doubt}"
    if pattern.kind == "offset":
        size = "one" if abs(value) == 1 else abs(value)
        error = f"{size} too {'many' if value > 0 else 'few'}"
        if pattern.wrong_with == pattern.boards_with:
            return f"It is always {error}, on all {boards}."
        return f"It is {error} on {pattern.wrong_with:,} of {boards}."
    described = {
        "unreachable": "whose goal cannot be reached",
        "ladders-taken": f"whose best route takes {counted(value, 'ladder')} or more",
        "snakes-taken": f"whose best route takes {counted(value, 'snake')} or more",
        "rolls": f"that need {counted(value, 'roll')} or more",
        "ladders": f"with {counted(value, 'ladder')} or more",
        "snakes": f"with {counted(value, 'snake')} or more",
        "jumps": f"with {counted(value, 'jump')} or more",
        "starts-in-a-row": f"with {value} starts or more in a row",
        "jump-to-goal": "whose best route reaches the goal by a jump",
        "short-last-roll": "whose best route ends with a roll below six",
    }.get(pattern.kind, "of one kind")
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
            unused.append(f"the {'ladder' if start < end else 'snake'} {start} -> {end}")
    if unused:
        return f"A clue, which may be chance: {failure.got} is right without {' or '.join(unused)}."
    snakes = sum(roll.rests < roll.lands for roll in reference.route(board))
    return f"The route shown goes down {counted(snakes, 'snake')}." if snakes else ""
