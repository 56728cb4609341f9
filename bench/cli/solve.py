"""`ladderbench solve`."""

import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from bench.cli import output
from bench.cli.flags import flags_of
from bench.errors import InputError
from bench.options import parse_options
from bench.system.interrupts import interruptibly

if TYPE_CHECKING:
    from generators import Board
    from generators.sites import Site


@click.command()
@click.argument("file", default="-")
@click.option("--solver", metavar="SOLVER", help="Ask this solver. [default: the reference]")
@click.option("--explain", is_flag=True, help="Also draw the board and a best route.")
@flags_of("solve")
def solve(file: str, solver: str | None, explain: bool, rules: str | None, **given: object) -> int:
    """Print the fewest rolls for each board in FILE or on standard input.

    The boards may be in any site's form, and may be pasted with other text around them.
    """
    from generators import reference

    options = parse_options("solve", {**given, "rules": "open" if rules is None else rules})
    form, boards = interruptibly(lambda: _read(file, options.site))
    for board in boards if options.rules == "contest" else []:
        if rule := form.broken_rule(board):
            raise InputError(f"{'stdin' if file == '-' else file}: {rule}")
    if solver:
        from bench.jobs.solve import solve_job

        answers = solve_job(solver, boards, options, output.note)
    else:
        answers = interruptibly(lambda: list(map(reference.answer, boards)))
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
    from bench.report.blocks import BoardFigure
    from bench.report.formats import board_drawing, terminal

    figure = BoardFigure(board, board_drawing.count_columns(board, site.name))
    return terminal.render_blocks([figure], *output.style())
