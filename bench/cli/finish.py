"""How `check` and `run` both go: do the work, then save, print and choose the exit status."""

import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from bench.check import cases
from bench.cli import output
from bench.cli.waiting import Display, interruptibly
from bench.report import terminal
from bench.results import files, machine, store
from bench.results.schema import Failure, Result
from bench.runners.interface import Limits, Solver
from bench.runners.workspace import Workspace
from bench.wording import one_line
from generators import contest, text


def conduct(
    work: Callable[[Workspace, Display], None],
    so_far: Callable[[], Result],
    solvers: Sequence[Solver],
    limits: Limits,
    json_path: Path | None,
) -> int:
    interrupted = False
    with Workspace() as workspace, Display() as display:
        try:
            interruptibly(lambda: work(workspace, display))
        except KeyboardInterrupt:
            interrupted = True
        # Before the workspace closes: that kills solvers, which would look like a crash.
        result = so_far()
    if not result.solvers:
        return output.INTERRUPTED

    notes: list[str] = []
    by_name = {solver.name: solver for solver in solvers}
    result = replace(
        result,
        solvers=[
            replace(
                s, failures=[_replayable(f, by_name[s.name], limits, notes) for f in s.failures]
            )
            for s in result.solvers
        ],
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        machine=machine.description(),
        versions=machine.versions(),
        interrupted=interrupted,
    )
    exported = _save(result, json_path, notes)
    output.write(terminal.render(result, *output.style()))
    for note in notes:
        output.note(note)

    if interrupted:
        return output.INTERRUPTED
    missing = any(s.verdict == "unavailable" and by_name[s.name].named for s in result.solvers)
    return 2 if missing or not exported else int(any(s.failed for s in result.solvers))


def _save(result: Result, json_path: Path | None, notes: list[str]) -> bool:
    try:
        notes.append(f"Saved as {store.save(result)}")
    except OSError as error:
        way_out = "" if json_path else " --json PATH saves it elsewhere."
        notes.append(f"The result was not saved in {store.RUNS}: {error.strerror}.{way_out}")
    try:
        if json_path:
            files.replace(json_path, store.encode(result))
    except OSError as error:
        notes.append(f"The result was not saved as {json_path}: {error.strerror}.")
        return False
    return True


def _replayable(failure: Failure, solver: Solver, limits: Limits, notes: list[str]) -> Failure:
    """Save the board and give the command that tries it; or else the command that found it."""
    arguments = sys.argv[1:]
    try:
        path = cases.save_failure(solver, failure.board)
        if failure.recurs != "after-other-boards":
            arguments = ["check", *_naming(solver), "--cases", str(path)]
            arguments += _conditions(failure, solver, limits)
    except OSError as error:
        notes.append(f"{solver.name}'s board was not saved in {cases.FAILURES}: {error.strerror}.")
    return replace(failure, replay=one_line(shlex.join(["ladderbench", *arguments])))


def _naming(solver: Solver) -> list[str]:
    if solver.kind == "command":
        return ["--command", solver.source]
    word = solver.source or solver.name
    return [f"./{word}" if word.startswith("-") else word]


def _conditions(failure: Failure, solver: Solver, limits: Limits) -> Iterator[str]:
    if solver.is_program and contest.broken_rule(text.parse(failure.board)):
        yield from ("--rules", "open")
    if limits.time:
        yield from ("--time-limit", f"{limits.time:g}")
    if limits.memory:
        yield from ("--memory-limit", str(limits.memory))
