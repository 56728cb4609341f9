"""`ladderbench solve`."""

import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from bench.cli import options, output
from bench.errors import InputError
from bench.options import confines
from bench.system.interrupts import interruptibly

if TYPE_CHECKING:
    from bench.system.workspace import Confines
    from generators import Board
    from generators.sites import Site


@click.command()
@click.argument("file", default="-")
@click.option("--solver", metavar="SOLVER", help="Ask this solver. [default: the reference]")
@click.option("--explain", is_flag=True, help="Also draw the board and a best route.")
@click.option(
    "--rules",
    type=click.Choice(["contest", "open"]),
    default="open",
    help="With contest, refuse a board that its site would not give.",
)
@options.site
@options.sandbox
@options.no_sandbox
def solve(
    file: str, solver: str | None, explain: bool, rules: str, site: str | None, **sandbox: bool
) -> int:
    """Print the fewest rolls for each board in FILE or on standard input.

    The boards may be in any site's form, and may be pasted with other text around them.
    """
    from generators import reference

    form, boards = interruptibly(lambda: _read(file, site))
    for board in boards if rules == "contest" else []:
        if rule := form.broken_rule(board):
            raise InputError(f"{'stdin' if file == '-' else file}: {rule}")
    answers = (
        _ask(solver, boards, confines(**sandbox))
        if solver
        else interruptibly(lambda: list(map(reference.answer, boards)))
    )
    for board, answer in zip(boards, answers, strict=False):
        output.write(f"{answer}\n")
        if explain:
            output.write("\n" + interruptibly(partial(_drawn, board, form)))
    return 0 if len(answers) == len(boards) else 1


def _read(file: str, site: str | None) -> tuple["Site", list["Board"]]:
    from generators import sites, text

    if file != "-":
        content = text.file_text(file, sites.could_begin)
    elif sys.stdin is None:
        raise InputError("standard input is closed. Name a board file.")
    else:
        if sys.stdin.isatty():
            output.note("Paste a board, then press Ctrl-D.")
        content = text.stream_text(sys.stdin.buffer, "stdin", sites.could_begin)
    form, boards = sites.parse(content, "stdin" if file == "-" else file, site, output.note)
    if (cells := max(board.cells for board in boards)) > 10**6:
        from bench.system import machine

        machine.require_room(cells)
    return form, boards


def _drawn(board: "Board", site: "Site") -> str:
    from bench.report.formats import board_text
    from bench.report.formats.terminal import TerminalWriter

    screen = TerminalWriter(*output.style())
    screen.board(board, board_text.columns(board, site.name))
    return screen.text()


def _ask(word: str, boards: list["Board"], confined: "Confines") -> list[int]:
    """The answers up to the solver's first fault."""
    from bench.report.remarks import sentence
    from bench.runners.interface import CannotRun, Limits, unavailable, usual_mode
    from bench.runners.sandbox.policy import shortcomings
    from bench.solvers.arguments import Resolver
    from bench.submissions.loading import load_solver
    from bench.system.workspace import Workspace
    from generators import Batch
    from generators.sites import site_named

    answers: list[int] = []
    try:
        with Workspace(confines=confined) as workspace:
            resolver = Resolver(output.note, None, workspace)
            solver = resolver.only(word, "--solver")
            loaded = load_solver(solver, workspace, Limits(margin=10))
            for note in [*resolver.renames, *map(sentence, shortcomings(workspace))]:
                output.note(note)
            for board in boards:
                if board.cells > (loaded.max_cells or board.cells):
                    raise unavailable(f"its MAX_CELLS is {loaded.max_cells:,}")
                if not site_named(solver.site).has_size(board.cells):
                    raise unavailable(f"its site has no boards of {board.cells:,} cells")
                outcome = loaded.runners[usual_mode(loaded)].answer(Batch.from_boards([board]))
                if outcome.fault:
                    raise CannotRun(outcome.fault)
                answers.append(int(outcome.answers[0]))
            loaded.stop()
    except CannotRun as error:
        fault = error.fault
        if fault.verdict == "unavailable":
            raise InputError(
                f"{solver.name} is unavailable: {' '.join(fault.detail.split())}"
            ) from None
        output.note(f"{solver.name}: {fault.verdict}" + (f", got {fault.got}" if fault.got else ""))
        for line in fault.detail.splitlines():
            output.note(f"  {line}")
    return answers
