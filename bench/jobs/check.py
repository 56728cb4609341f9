"""Share one budget of edits among a job's failed solvers."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from msgspec.structs import replace

from bench.diagnose.repair import patches
from bench.formatting import one_line
from bench.jobs.checking import Checks
from bench.progress import Progress
from bench.results.schema import Repair, SolverResult
from bench.runners.interface import Remark
from bench.solvers.solver import Solver
from bench.submissions.languages import tree_of
from bench.system.workspace import Workspace

EDITS = 1200  # for one solver, and twice as many for all together
_FEWEST_EDITS = 180  # fewer would not get through the likeliest


def repairable(checks: Checks) -> list[SolverResult]:
    """A fault that comes and goes cannot show that an edit has cured it."""
    return [
        result
        for result in checks.finished()
        if result.failures and result.failures[0].recurs == "always" and result.form != "built-in"
        if checks.checked[result.name].evidence.may_edit
        if tree_of(checks.checked[result.name].loaded.solver.snapshot)
    ]


def repair_all(checks: Checks, workspace: Workspace, progress: Progress, jobs: int) -> list[Remark]:
    """Add each repair that is found to its solver's result."""
    from bench.diagnose.repair.search import RepairSearch

    failed = repairable(checks)
    edits = min(EDITS, max(_FEWEST_EDITS, 2 * EDITS // len(failed)))

    def repair(at: int, result: SolverResult) -> Remark | None:
        progress.show(f"looking for a repair of {result.name}", at / len(failed))
        checked = checks.checked[result.name]
        tree = tree_of(checked.loaded.solver.snapshot)
        assert tree
        with suppress(OSError):  # the counterexample stands without a repair
            search = RepairSearch(checked, result.failures, workspace, max(1, jobs // len(failed)))
            if found := search.run(tree, edits):
                solver = checked.loaded.solver
                checks.results[result.name] = _with_repair(
                    result, solver, found.source, found.boards
                )
                return None
            if nearest := search.nearest:
                checks.results[result.name] = _with_lead(result, nearest.line, *nearest.change)
            if search.screening.is_stopped:
                return Remark("copies-stopped")
            if search.screening.built:
                return Remark("no-repair", search.screening.built)
        return Remark("no-search")

    with ThreadPoolExecutor(jobs) as pool:
        unrepaired = list(filter(None, pool.map(repair, range(len(failed)), failed)))
    if len(failed) == 1:
        return unrepaired
    return [Remark("shared-search")] if unrepaired and edits < EDITS else []


def _with_lead(result: SolverResult, line: int, old: str, new: str) -> SolverResult:
    first, *others = result.failures
    first = replace(first, lead=Repair(line=line, old=old, new=new))
    if not first.line:
        first = replace(first, line=line, code=old)
    return replace(result, failures=[first, *others])


def _with_repair(result: SolverResult, solver: Solver, source: str, boards: int) -> SolverResult:
    """The repaired line becomes the failure's line, unless a blow-up has named one."""
    assert solver.snapshot
    first, *others = result.failures
    old, name = solver.snapshot.text, solver.snapshot.path.name
    if not first.blow_up:
        line = patches.first_line(old, source)
        first = replace(first, line=line, code=old.split("\n")[line - 1].strip())
    first = replace(
        first,
        repair=patches.of_one_line(old, source, boards),
        patch=patches.unified(one_line(name), solver.snapshot.files[name], old, source),
        patch_boards=boards,
    )
    return replace(result, failures=[first, *others])
