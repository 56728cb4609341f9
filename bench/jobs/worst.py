"""The `worst` job: check a solver briefly, and then search for the board that slows it most."""

from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from time import monotonic

from msgspec.structs import replace

from bench.boards import cases
from bench.boards.plan import Plan
from bench.check.explain import explain_failure
from bench.diagnose.blow_up import find_hot_line
from bench.diagnose.first_sight import SolverFailed
from bench.diagnose.line_counts import profile_lines
from bench.diagnose.locate import locate_line
from bench.diagnose.worst_board import WorstBoardSearch
from bench.errors import InputError
from bench.jobs.checking import Checks
from bench.jobs.job import Job
from bench.jobs.profile import brief_plan, open_counter
from bench.results import store
from bench.runners.interface import CannotRun, Remark, require_size
from bench.solvers import names
from bench.solvers.arguments import SolverArgument
from bench.solvers.solver import Solver
from generators import reference
from generators.sites import BAEKJOON, site_named

_FOLDER = Path(".bench", "worst")
_SECONDS = 20
_MOST_CELLS_COUNTED = 2000  # during the search. On more, counting would leave time for few boards
_MOST_CELLS_PROFILED = 100_000


def worst_job(job: Job, argument: SolverArgument) -> None:
    options = job.options
    solvers = _solver_and_baseline(job, argument)
    name = solvers[0].name
    job.record(study="worst", baseline=solvers[1].name if solvers[1:] else None)
    checks = job.check(solvers, brief_plan(options))
    if len(sides := list(checks.passed().values())) < len(solvers):
        return

    seconds = options.budget or _SECONDS
    seconds = max(seconds - (monotonic() - job.began), 0.6 * seconds)
    (cells,) = options.cells or [site_named(solvers[0].site).usual_size]
    plan = Plan(sizes=(cells,), seed=options.seed, rules=options.rules)
    counter = None
    try:
        for side in sides if options.cells else []:
            require_size(side, cells)
        search = WorstBoardSearch(sides, plan.for_site(sides[0].solver.site), monotonic)
        job.always(partial(_save_boards, job, checks, search))
        with suppress(CannotRun):
            counter = open_counter(job, checks.evidence[name])
        is_cheap = cells <= _MOST_CELLS_COUNTED or not sides[0].in_process
        show = partial(job.progress.show, "searching")
        checks.update(name, worst=search.run(counter if is_cheap else None, seconds, show))
    except SolverFailed as failed:
        _explain(failed, checks)
        return
    except CannotRun as error:
        checks.update(name, verdict="unavailable", detail=str(error))
        return

    with suppress(CannotRun):
        if counter and cells <= _MOST_CELLS_PROFILED:
            if is_cheap and sides[0].in_process:  # that one has met the board, and may remember it
                counter = open_counter(job, checks.evidence[name])
            found = profile_lines(counter, {cells: search.slowest()[:1]}, monotonic)
            checks.update(name, lines=found.lines, profile=found.profile)


def _solver_and_baseline(job: Job, argument: SolverArgument) -> list[Solver]:
    found = [job.resolver.only(argument, "worst")]
    if job.options.baseline is not None:
        found = names.make_distinct([*found, job.resolver.only(job.options.baseline, "--baseline")])
    if len({solver.site or BAEKJOON for solver in found}) > 1:
        raise InputError(f"{found[0].name} and its baseline are for different sites' boards")
    return found


def _explain(failed: SolverFailed, checks: Checks) -> None:
    loaded = failed.loaded
    try:
        failure = explain_failure(failed.finding, loaded, loaded.quick_runner(0), find_hot_line)
        checks.fail(loaded.solver.name, locate_line(failure, loaded))
    except CannotRun as error:
        checks.update(loaded.solver.name, verdict="unavailable", detail=str(error))


def _save_boards(job: Job, checks: Checks, search: WorstBoardSearch) -> None:
    """Write the slowest boards, or after an interrupt the costliest that were found so far."""
    folder, boards = job.options.out, search.slowest()
    if not (
        (folder or job.options.save) and boards and len(checks.passed()) == len(checks.solvers)
    ):
        return
    result = checks.finished()[0]
    solver = checks.evidence[result.name].loaded.solver
    try:
        if folder is None:
            store.prepare_folder()
            folder = next(p for n in count(1) if not (p := _FOLDER / f"{solver.stem}-{n}").exists())
        for number, board in enumerate(boards, 1):
            text = site_named(solver.site).write([board])
            cases.write_pair(folder, f"worst-{number}", text, reference.answer(board))
    except (OSError, InputError) as error:
        job.error = job.error or InputError(f"the boards were not saved: {error}")
        return
    if result.worst:
        checks.update(result.name, worst=replace(result.worst, cases=str(folder)))
    else:
        job.remark(Remark("boards-so-far", str(folder)))
