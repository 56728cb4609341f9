"""What to say of each solver: the same sentences serve every format."""

from contextlib import suppress
from dataclasses import dataclass, field

from bench.report import picture
from bench.results.schema import Failure, SolverResult
from bench.wording import counted, one_line, printable
from generators import Board, BoardError, reference, text

_MOST_LINES = 41
_WAYS = {
    "call": "in single calls",
    "batch": "in batches",
    "program": "as it is",
    "sanitized": "under the sanitizers",
}
_UNSTEADY = {
    "sometimes": "It is not deterministic: on this same board it does not always do the same.",
    "after-other-boards": (
        "Alone, this board is answered rightly. It fails only after or beside other boards, so the "
        "solver keeps state between them, such as a global that is not reset."
    ),
}


@dataclass(frozen=True)
class Story:
    """Every string in it is printable."""

    verdict: str
    headline: str
    input: str = ""  # ready to paste
    board: Board | None = None
    outcome: str = ""
    detail: str = ""  # preformatted
    remarks: list[str] = field(default_factory=list)
    replay: str = ""


def tell(solver: SolverResult) -> Story:
    title = one_line(solver.source or solver.name)
    remarks = [one_line(note) for note in solver.notes]
    if solver.source:
        remarks.append(one_line(f"Taken as {solver.taken_as}."))
    if solver.failures:
        return _failure(title, solver, solver.failures[0], remarks)
    if solver.verdict != "ok":
        detail = printable(solver.detail)
        return Story(solver.verdict, f"{title}: {solver.verdict}", detail=detail, remarks=remarks)
    families = ", ".join(f"{name} {count:,}" for name, count in solver.boards_by_family.items())
    tried = [one_line(f"Tried: {families}.")] * bool(families)
    if len(solver.boards_by_mode) > 1:
        ways = (f"{count:,} {_WAYS[mode]}" for mode, count in solver.boards_by_mode.items())
        tried.append(f"Of these, {' and '.join(ways)}.")
    headline = f"{title}: ok on {counted(solver.boards, 'board')}, which is evidence and not proof"
    return Story("ok", headline, remarks=[" ".join(tried), *remarks] if tried else remarks)


def _failure(title: str, solver: SolverResult, failure: Failure, remarks: list[str]) -> Story:
    lines = failure.board.count("\n")
    board = None
    with suppress(BoardError):
        board = text.parse(failure.board) if lines <= picture.MOST_CELLS else None
    headline = f"{title}: {failure.verdict}" + " in solve_batch" * (failure.mode == "batch")
    headline += f" on {failure.found_on}" * bool(failure.found_on)
    if failure.shrunk_from and failure.shrunk_from >= lines:
        headline += f", shrunk from {counted(failure.shrunk_from, 'jump')} to {lines - 1:,}"

    said = []
    if failure.recurs != "always":
        said.append(_UNSTEADY[failure.recurs])
    elif failure.shrunk_from and not failure.minimal:
        said.append("Shrinking stopped early, so a smaller board may fail too.")
    tried = solver.boards_by_mode.get(failure.mode, solver.boards)
    if failure.mistake:
        like = f"On all {tried:,} boards it answers like {failure.mistake}"
        said.append(f"{like}: {failure.lesson[:1].lower()}{failure.lesson[1:]}")
    elif board and (clue := _clue(board, failure)):
        said.append(clue)
    if solver.wrong_boards and tried > 1:
        said.append(f"It is wrong on {solver.wrong_boards:,} of {counted(tried, 'board')}.")
    if failure.verdict in ("timeout", "memory") and board and board.cells <= 100:
        said.append(
            "A search that queues each cell once needs a few hundred steps here. Look for a loop "
            "that does not end, or a cell that is queued again: after a jump, or on a tie."
        )
    return Story(
        failure.verdict,
        one_line(headline),
        input=printable(failure.board.rstrip()) if lines <= _MOST_LINES else "",
        board=board if board and board.cells <= picture.MOST_CELLS else None,
        outcome=one_line(
            f"expected {failure.expected}" + f", got {failure.got}" * (failure.got is not None)
        ),
        detail=printable(failure.detail),
        remarks=[*map(one_line, said), *remarks],
        replay=one_line(failure.replay),
    )


def _clue(board: Board, failure: Failure) -> str:
    """On a small board, a fact that points at the cause without claiming to know it."""
    if not isinstance(failure.got, int) or failure.recurs != "always" or board.cells > 100:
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


def worth_telling(solvers: list[SolverResult]) -> list[SolverResult]:
    """Every solver with a problem. A pass is told in full only when it stands alone."""
    return [s for s in solvers if s.verdict != "ok" or s.notes or len(solvers) == 1]
