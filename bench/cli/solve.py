"""`ladderbench solve`."""

import sys
from typing import TYPE_CHECKING

import click

from bench.cli import output
from bench.cli.waiting import interruptibly
from bench.errors import InputError

if TYPE_CHECKING:
    from generators import Board


@click.command()
@click.argument("file", default="-")
@click.option("--solver", metavar="SOLVER", help="Ask this solver. [default: the reference]")
@click.option("--explain", is_flag=True, help="Also draw the board and a best route.")
@click.option(
    "--rules",
    type=click.Choice(["contest", "open"]),
    default="open",
    help="With contest, refuse a board that Baekjoon would not give.",
)
def solve(file: str, solver: str | None, explain: bool, rules: str) -> int:
    """Print the fewest rolls for the board in FILE or on standard input."""
    from generators import contest, reference

    name = "stdin" if file == "-" else file
    board = interruptibly(lambda: _read(file))
    if rules == "contest" and (rule := contest.broken_rule(board)):
        raise InputError(f"{name}: {rule}")
    answer = _ask(solver, board) if solver else interruptibly(lambda: reference.answer(board))
    if answer is None:
        return 1
    output.write(f"{answer}\n")
    if explain:
        from bench.report.terminal import Screen

        screen = Screen(*output.style())
        interruptibly(lambda: screen.board(board))
        output.write("\n" + screen.text())
    return 0


def _read(file: str) -> "Board":
    from generators import text

    if file != "-":
        board = text.read(file, note=output.note)
    elif sys.stdin is None:
        raise InputError("standard input is closed. Name a board file.")
    else:
        if sys.stdin.isatty():
            output.note("Paste a board, then press Ctrl-D.")
        board = text.read_stream(sys.stdin.buffer, "stdin", output.note)
    if board.cells > 10**6:
        from bench.results import machine

        machine.require_room(board.cells)
    return board


def _ask(word: str, board: "Board") -> int | None:
    from bench.runners import registry
    from bench.runners.interface import CannotRun, Limits, Outcome
    from bench.runners.opening import open_runner
    from bench.runners.workspace import Workspace
    from generators import Batch

    solver, *others = registry.resolve([word], [], output.note)
    if others:
        raise InputError(f"--solver takes one solver, and {word} is {1 + len(others)}")
    with Workspace() as workspace:
        try:
            runner = open_runner(solver, workspace, Limits(margin=10))
            if board.cells > (runner.max_cells or board.cells):
                raise CannotRun("unavailable", f"its MAX_CELLS is {runner.max_cells:,}")
            outcome = runner.answer(Batch.from_boards([board]), runner.modes[0])
            runner.stop()
        except CannotRun as error:
            outcome = Outcome(fault=error.fault)
    if (fault := outcome.fault) is None:
        return int(outcome.answers[0])
    if fault.verdict == "unavailable":
        raise InputError(f"{solver.name} is unavailable: {fault.detail}")
    output.note(f"{solver.name}: {fault.verdict}" + f", got {fault.got}" * bool(fault.got))
    for line in fault.detail.splitlines():
        output.note(f"  {line}")
    return None
