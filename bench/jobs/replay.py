"""Save a failure's board and patch, and give the commands that replay and apply them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from bench.boards import cases
from bench.diagnose.repair import patches
from bench.options import Options
from bench.report.blocks import command_line
from bench.results import store
from bench.results.schema import Failure, SolverResult
from bench.solvers.solver import Solver
from bench.system import files
from generators import text
from generators.sites import BAEKJOON, forms_of


def with_replay(
    failure: Failure, solver: Solver, result: SolverResult, options: Options, typed: Sequence[str]
) -> Failure:
    """Save a failure, and add its replay: `typed`, if the board alone does not show it."""
    store.prepare_folder()
    path = cases.save_failure(solver.stem, failure.input or failure.board)
    is_enough = failure.recurs != "after-other-boards" or failure.mode == "together"
    if is_enough and solver.arguments:
        typed = ["check", *solver.arguments, "--cases", str(path)]
        typed += _conditions(failure, solver, result, options)
    replay = command_line("ladderbench", *typed) if typed else ""
    return replace(failure, replay=replay, apply=_save_patch(failure, solver, path))


def _conditions(
    failure: Failure, solver: Solver, result: SolverResult, options: Options
) -> Iterator[str]:
    """The options under which the solver failed."""
    site = result.site
    if site and site != BAEKJOON:
        yield from ("--site", site)
    if site and all(form.broken_rule(text.parse(failure.board)) for form in forms_of(site)):
        yield from ("--rules", "open")
    if options.time_limit:
        yield from ("--time-limit", f"{options.time_limit:g}")
    if options.memory_limit:
        yield from ("--memory-limit", str(options.memory_limit))
    if solver.cflags:
        yield f"--cflags={solver.cflags}"
    if options.no_sandbox:
        yield "--no-sandbox"
    elif (
        solver.kind in ("file", "compiled")
        and not solver.version
        and (options.sandbox or solver.is_found)
    ):
        yield "--sandbox"  # or naming it would make it the user's own


def _save_patch(failure: Failure, solver: Solver, beside: Path) -> str:
    """Save a patch and return the command that applies it, unless it is an old version's."""
    if not (failure.patch and solver.path and solver.snapshot) or solver.version:
        return ""
    content = patches.as_bytes(failure.patch, solver.snapshot.files[solver.path.name])
    if content is None or solver.path.suffix == ".ipynb":
        return ""
    files.replace(patch := beside.with_suffix(".patch"), content)
    typed = "".join(solver.source.rpartition(solver.path.name)[:2])
    file = os.path.normpath(typed or solver.path)
    return command_line("patch", f"./{file}" if file[0] == "-" else file, str(patch))
