"""The `profile` job: check a solver briefly, and then find what each of its lines costs."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from time import monotonic

from bench.boards.chunks import Case, GeneratedChunk
from bench.boards.plan import Plan
from bench.check.evidence import Evidence
from bench.diagnose.line_counts import LineCounter, profile_lines
from bench.jobs.job import Job
from bench.options import Options
from bench.runners.interface import CannotRun, LoadedSolver, require_size, unavailable
from bench.runners.sandbox import may_run_edits
from bench.solvers.arguments import SolverArgument
from bench.submissions.languages import tree_of
from generators import Board, families
from generators.sites import site_named

_BOARDS_CHECKED = 40
_MOST_BOARDS, _MOST_CELLS = 200, 200_000  # that are profiled, at each size


def profile_job(job: Job, argument: SolverArgument) -> None:
    solver = job.resolver.only(argument, "profile")
    cases = job.read_cases([solver])
    job.record(study="profile")
    checks = job.check([solver], brief_plan(job.options, cases))
    if not checks.passed():
        return

    job.progress.show(f"profiling {solver.name}", 0.5)
    evidence = checks.evidence[solver.name]
    try:
        boards = _boards_by_size(evidence.loaded, job.options, cases)
        found = profile_lines(open_counter(job, evidence), boards, monotonic)
    except CannotRun as error:
        checks.update(solver.name, verdict="unavailable", detail=f"it cannot be profiled: {error}")
    else:
        checks.update(solver.name, lines=found.lines, profile=found.profile)


def brief_plan(options: Options, cases: tuple[Case, ...] = ()) -> Plan:
    """Enough of a check that a wrong solver's speed is not looked into."""
    return Plan(
        seed=options.seed, rules=options.rules, boards=_BOARDS_CHECKED, cases=cases, patience=2
    )


def open_counter(job: Job, evidence: Evidence) -> LineCounter:
    """Build a counting variant, which lasts as long as the job. Raises CannotRun."""
    loaded = evidence.loaded
    tree = tree_of(loaded.solver.snapshot)
    if tree and not tree.is_python and not may_run_edits(loaded.solver, job.workspace):
        why = "this system has no sandbox for a counting copy of it"
        raise unavailable(f"{why}. If you trust it, add --no-sandbox.")
    passed_boards, _, _ = evidence.sweeps[0].batches[-1]
    counter = LineCounter(loaded, first=passed_boards[0])
    job.workspace.closing.callback(counter.stop)
    return counter


def _boards_by_size(
    loaded: LoadedSolver, options: Options, cases: Sequence[Case]
) -> dict[int, Iterator[Board]]:
    boards: dict[int, Iterator[Board]] = {}
    if options.family or options.cells or not cases:
        for cells in options.cells:
            require_size(loaded, cells)
        for cells in options.cells or [site_named(loaded.solver.site).usual_size]:
            boards[cells] = _generate(options.family, cells, options.seed)
    for cells in {case.cells for case in cases if case.cells <= (loaded.max_cells or case.cells)}:
        own = [case.board for case in cases if case.cells == cells]
        boards[cells] = chain(own, boards.get(cells, ()))
    if not boards:
        raise unavailable(f"its MAX_CELLS is {loaded.max_cells:,}")
    return boards


def _generate(names: Sequence[str], cells: int, seed: int) -> Iterator[Board]:
    """Generate boards from each of the families in turn."""
    names = [name for name in names if cells == 100 or families.has_any_size(name)] or ["uniform"]
    each = max(1, min(_MOST_BOARDS, _MOST_CELLS // cells) // len(names))
    batches = (GeneratedChunk(name, cells, seed, "contest", 0, each).load()[0] for name in names)
    return filter(None, chain.from_iterable(zip_longest(*batches)))
