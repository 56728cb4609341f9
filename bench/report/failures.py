"""What to say of each solver. The same sentences serve every format."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from rich.cells import cell_len

from bench.formatting import one_line, pluralise, printable, shorten
from bench.report import causes
from bench.report.formats import board_text
from bench.results.schema import Failure, Result, SolverResult
from generators import Board, BoardError, text
from generators.rules import CONTEST_CELLS
from generators.sites import SITES

_MOST_LINES = 41
_WAYS = {
    "call": "in single calls",
    "batch": "in batches",
    "program": "in ordinary runs",
    "together": "several to a process",
    "sanitized": "under the sanitizers",
}


@dataclass(frozen=True)
class Story:
    """Every string in it is printable."""

    verdict: str
    headline: str
    input: str = ""  # ready to paste
    board: Board | None = None
    columns: int = 10  # of the drawn board
    outcome: str = ""
    detail: str = ""  # preformatted
    remarks: list[str] = field(default_factory=list)
    repair_claim: str = ""
    repair: list[tuple[str, str]] = field(default_factory=list)  # "-" or "+", and a whole line
    apply: str = ""
    replay: str = ""


def stories(result: Result, *, full: bool = True) -> list[Story]:
    """Of every solver with a problem or a note. A check's lone pass is told too."""
    is_a_plain_check = result.kind == "check" and not result.study
    if is_a_plain_check and [solver.verdict for solver in result.solvers] == ["ok"]:
        return [_pass(result.solvers[0], full)]
    told = (s for s in result.solvers if s.verdict != "ok" or s.notes)
    # In a history, a version that fails is only a row of the table.
    return [story for s in told if full or s.subject is None for story in _tell(s)]


def _tell(solver: SolverResult) -> Iterator[Story]:
    title = one_line(solver.source or solver.name)
    remarks = [one_line(note) for note in solver.notes]
    if solver.source and solver.failed:
        verb = "compiled" if solver.verdict == "compile-error" else "run"
        remarks.append(one_line(f"It was {verb} as {solver.taken_as}."))
    for at, failure in enumerate(solver.failures):
        yield _failure(title, solver, failure, [] if at else remarks, also=at > 0)
    if solver.verdict == "ok":
        yield Story("ok", f"{title}: ok on {pluralise(solver.boards, 'board')}", remarks=remarks)
    elif not solver.failures:
        headline, detail = f"{title}: {solver.verdict}", printable(solver.detail)
        yield Story(solver.verdict, headline, detail=detail, remarks=remarks)


def _pass(solver: SolverResult, full: bool) -> Story:
    boards, sizes = (
        pluralise(solver.boards, "board"),
        sorted({*solver.sizes[:1], *solver.sizes[-1:]}),
    )
    if sizes:
        boards += f" of {' to '.join(f'{cells:,}' for cells in sizes)} cells"
    if larger := solver.larger_boards:
        boards += f", and {sum(larger.values()):,} of up to {max(larger):,}"
    how = f"It ran as {solver.taken_as}." if solver.source else ""
    remarks = [how or "That is evidence and not proof.", *solver.notes]
    if full:
        remarks += [" ".join(_coverage(solver)), solver.compiler and f"Built by {solver.compiler}."]
    headline = one_line(f"{solver.source or solver.name}: ok on {boards}")
    return Story("ok", headline, remarks=[one_line(remark) for remark in remarks if remark])


def _coverage(solver: SolverResult) -> Iterator[str]:
    families = [f"{name} {count:,}" for name, count in solver.boards_by_family.items()]
    if families:
        yield f"Tried: {', '.join(families)}."
    if len(solver.boards_by_mode) > 1:
        ways = (f"{count:,} {_WAYS[mode]}" for mode, count in solver.boards_by_mode.items())
        yield f"Boards answered: {', '.join(ways)}."
    if solver.screened:
        fresh = pluralise(solver.boards - solver.screened, "board")
        yield f"{fresh} had a fresh process each, and the rest shared a warm one."
    larger = [f"{count:,} of {cells:,} cells" for cells, count in solver.larger_boards.items()]
    if larger:
        yield f"It is also right on larger boards: {', '.join(larger)}."


def _failure(
    title: str, solver: SolverResult, failure: Failure, remarks: list[str], also: bool
) -> Story:
    lines = failure.board.count("\n")
    board = None
    with suppress(BoardError):
        board = text.parse(failure.board) if lines <= board_text.MOST_CELLS else None
    headline = f"{title}: {'also ' if also else ''}{failure.verdict}"
    if failure.mode == "batch":
        headline += " in solve_batch"
    if failure.found_on:
        headline += f" on {failure.found_on}"
    if failure.shrunk_from and failure.shrunk_from >= lines:
        headline += f", shrunk from {pluralise(failure.shrunk_from, 'jump')} to {lines - 1:,}"
        if board and board.cells != CONTEST_CELLS and _has_several_sizes(solver.site, board):
            headline += f" on {board.cells:,} cells"
    outcome = f"expected {failure.expected}"
    if failure.got is not None:
        outcome += f", got {failure.got}"
    detail, file = failure.detail, re.sub(r":\d+$", "", title)  # as of one solution in a note
    if failure.blow_up:
        detail = f"{failure.cause}\n{file}:{failure.line}  {shorten(failure.code, 200)}"
    shown = failure.input or (failure.board if lines <= _MOST_LINES else "")
    changes = list(_changed_lines(failure))
    boards = failure.repair.boards if failure.repair else failure.patch_boards
    what = "this one change" if failure.repair else "these changes"
    claim = f"With {what} it is right on {boards:,} boards:"
    if failure.lead and not failure.patch:
        claim = "This change is no repair, but it mends many of the boards that fail:"
    return Story(
        failure.verdict,
        one_line(headline),
        input=printable(shown.rstrip()),
        board=board if board and board.cells <= board_text.MOST_CELLS else None,
        columns=board_text.columns(board, solver.site) if board else 10,
        outcome=one_line(outcome),
        detail=printable(detail),
        remarks=[*map(one_line, causes.explain(solver, failure, board)), *remarks],
        repair_claim=claim if changes else "",
        repair=_difference(file, changes),
        apply=one_line(failure.apply),
        replay=one_line(failure.replay),
    )


def _has_several_sizes(site: str | None, board: Board) -> bool:
    return site not in SITES or SITES[site].sizes != (board.cells,)


def _changed_lines(failure: Failure) -> Iterator[tuple[int, str, str]]:
    """The line in the user's file, "-" or "+", and the text."""
    if repair := failure.repair or failure.lead:
        yield repair.line, "-", repair.old
        yield from ((repair.line, "+", line) for line in repair.new.split("\n") if line.strip())
        return
    number, sign = 0, ""
    for line in (failure.patch or "").split("\n")[2:]:
        if hunk := re.match(r"@@ -(\d{1,9})", line):
            number = int(hunk[1])
        elif line.startswith(("-", "+")):
            replaces = line[0] == "+" and sign in ("-", "replaces")
            yield number - replaces, line[0], line[1:].strip("\r\ufeff")
            sign = "replaces" if replaces else line[0]
        if line.startswith((" ", "-")):
            number, sign = number + 1, line[0]


def _difference(title: str, changes: list[tuple[int, str, str]]) -> list[tuple[str, str]]:
    codes = textwrap.dedent("\n".join(one_line(code) for _, _, code in changes)).split("\n")
    places = [f"{title}:{number}" for number, _, _ in changes]
    width, lines = max(map(cell_len, places), default=0), []
    for at, (_, sign, _) in enumerate(changes):
        place = "" if places[at] in places[:at] else places[at]
        lines.append((sign, f"{place}{' ' * (width - cell_len(place))}  {sign} {codes[at]}"))
    return lines
