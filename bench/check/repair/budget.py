"""Share one budget for repairs among a job's failed solvers."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from time import monotonic

from msgspec.structs import replace

from bench.check.crosscheck import Crosscheck
from bench.check.syntax import can_parse
from bench.progress import Progress
from bench.results.schema import Repair, SolverResult
from bench.runners.process.workspace import Workspace
from bench.wording import listed

SECONDS = 20
_SECONDS_FOR_MANY = 30
_FEWEST_SECONDS = 4  # less would not get through the likeliest edits


def repairable(crosscheck: Crosscheck) -> list[SolverResult]:
    """A fault that comes and goes cannot show that an edit has cured it."""
    return [
        result
        for result in crosscheck.finished()
        if result.failures and result.failures[0].recurs == "always" and result.form != "built-in"
        if can_parse(crosscheck.examinations[result.name].solver.snapshot)
    ]


def repair_all(
    crosscheck: Crosscheck, workspace: Workspace, progress: Progress, jobs: int
) -> list[str]:
    """Add each repair that is found to its solver's result, and return any notes for the user."""
    from bench.check.repair.search import Search

    failed = repairable(crosscheck)
    budget = SECONDS if len(failed) == 1 else _SECONDS_FOR_MANY
    began, skipped = monotonic(), []

    def repair(at: int, result: SolverResult) -> None:
        left = began + budget - monotonic()
        if left < 1:
            skipped.append(result.name)
            return
        progress.show(f"looking for a repair of {result.name}", 1 - left / budget)
        share = max(_FEWEST_SECONDS, left * jobs / (len(failed) - at))
        examination, lanes = crosscheck.examinations[result.name], max(1, jobs // len(failed))
        with suppress(OSError):  # the counterexample stands without a repair
            search = Search(examination, result.failures, workspace, lanes)
            if found := search.run(min(share, left, SECONDS)):
                crosscheck.results[result.name] = _with_repair(result, found)
            elif len(failed) == 1:
                progress.note("No one-line repair was found.")

    progress.step("looking for repairs")
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(repair, range(len(failed)), failed))
    if len(failed) <= jobs:
        return []
    unsearched = f" There was no time for {listed(skipped, 5)}." if skipped else ""
    shared = f"The files shared the time for repairs.{unsearched}"
    return [f"{shared} Check one file alone for a full search."]


def _with_repair(result: SolverResult, repair: Repair) -> SolverResult:
    """The repaired line becomes the failure's line, unless a blow-up has named one."""
    first, *others = result.failures
    if not first.blow_up:
        first = replace(first, line=repair.line, code=repair.old.strip())
    return replace(result, failures=[replace(first, repair=repair), *others])
