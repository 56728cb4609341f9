"""The job of `solve --solver`: ask one solver for its answers."""

from collections.abc import Callable, Sequence

from bench.errors import InputError
from bench.options import Options
from bench.report.remarks import describe_remark
from bench.runners.interface import CannotRun, Limits, require_size, usual_mode
from bench.runners.sandbox import shortcomings
from bench.submissions.loading import load_solver
from bench.submissions.resolver import SubmissionResolver
from bench.system.workspace import Workspace
from generators import Batch, Board


def solve_job(
    argument: str, boards: Sequence[Board], options: Options, note: Callable[[str], None]
) -> list[int]:
    """Return the answers up to the solver's first fault, and `note` that fault."""
    answers: list[int] = []
    with Workspace(confines=options.confines) as workspace:
        resolver = SubmissionResolver(workspace, note)
        solver = resolver.only(argument, "--solver")
        try:
            loaded = load_solver(solver, workspace, Limits(margin=10))
            for text in [*resolver.notes, *map(describe_remark, shortcomings(workspace))]:
                note(text)
            for board in boards:
                require_size(loaded, board.cells)
                outcome = loaded.runners[usual_mode(loaded)].answer(Batch.from_boards([board]))
                if outcome.fault:
                    raise CannotRun(outcome.fault)
                answers.append(int(outcome.answers[0]))
            loaded.stop()
        except CannotRun as error:
            fault = error.fault
            if fault.verdict == "unavailable":
                why = " ".join(fault.detail.split())
                raise InputError(f"{solver.name} is unavailable: {why}") from None
            note(f"{solver.name}: {fault.verdict}" + (f", got {fault.got}" if fault.got else ""))
            for line in fault.detail.splitlines():
                note(f"  {line}")
    return answers
