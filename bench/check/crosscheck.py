"""Check a job's solvers side by side. One solver's trouble never costs another's result."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from msgspec.structs import replace

from bench.check import form
from bench.check.examine import Examination
from bench.check.investigate import SHRINK_SECONDS
from bench.check.slots import Slots
from bench.progress import Progress
from bench.results.schema import SolverResult
from bench.runners.interface import OVER_A_LIMIT, CannotRun, Limits, Runner
from bench.runners.opening import open_runner
from bench.runners.process.workspace import Workspace
from bench.runners.solver import Solver
from bench.wording import one_line
from bench.workload.plan import Plan
from generators.sites import BAEKJOON


class Crosscheck:
    """Its results can be read at any time, and hold the solvers finished so far."""

    def __init__(
        self,
        solvers: Sequence[Solver],
        plan: Plan,
        limits: Limits,
        jobs: int,
        *,
        any_site: bool = True,
    ) -> None:
        """With `any_site`, a program may turn out to be for another site than it seemed."""
        self._solvers, self._plan, self._limits, self._jobs = solvers, plan, limits, jobs
        self._any_site = any_site
        self._slots = Slots(jobs)
        self._done = {solver.name: 0.0 for solver in solvers}  # the share of each one's boards
        self.results: dict[str, SolverResult] = {}
        self.examinations: dict[str, Examination] = {}

    def run(self, workspace: Workspace, progress: Progress) -> None:
        self._workspace, self._progress = workspace, progress
        with ThreadPoolExecutor(self._jobs) as pool:
            list(pool.map(self._check, self._solvers))

    def finished(self) -> list[SolverResult]:
        return [self.results[s.name] for s in self._solvers if s.name in self.results]

    def _check(self, solver: Solver) -> None:
        self._show(solver, "starting", 0)
        try:
            examination = self._examine(solver)
            solver = examination.solver
            self._show(solver, "explaining", 0)
            shrink_seconds = SHRINK_SECONDS if len(self._solvers) <= 4 else SHRINK_SECONDS / 3
            try:
                result = examination.result(_blank(solver), shrink_seconds)
            finally:
                examination.runner.stop()
            self.examinations[solver.name] = examination
        except CannotRun as error:
            fault = error.fault
            result = replace(
                _blank(solver), verdict=fault.verdict, detail=fault.detail, cause=fault.cause
            )
        except OSError as error:
            result = replace(
                _blank(solver), verdict="unavailable", detail=self._workspace.explain(error)
            )
        self.results[solver.name] = result
        self._show(solver, "checked", 1)
        self._progress.step(f"checked {solver.name}: {result.verdict}")

    def _examine(self, solver: Solver) -> Examination:
        try:
            examination = self._sweep(solver)
        except CannotRun as error:  # a site's function may compile only with the site's driver
            may_differ = error.fault.verdict == "compile-error" and self._any_site and solver.site
            if may_differ and (other := form.other_form(solver, self._open, compiles=False)):
                return self._sweep(other)
            raise
        if "program" in examination.runner.modes and examination.is_nearly_always_wrong:
            examination.runner.stop()
            form.require_standard_input(solver, self._open)
            if self._any_site and (other := form.other_form(solver, self._open)):
                return self._sweep(other)
        return examination

    def _sweep(self, solver: Solver) -> Examination:
        plan = self._plan.for_site(solver.site or BAEKJOON)
        lanes = max(1, self._jobs // len(self._solvers))
        advance = partial(self._show, solver, "checking")
        examination = Examination(solver, self._open(solver), plan, self._slots, lanes, advance)
        try:
            examination.sweep()
        except BaseException:
            examination.runner.stop()
            raise
        return examination

    def _open(self, solver: Solver) -> Runner:
        try:
            with self._slots.enter():
                return open_runner(solver, self._workspace, self._limits)
        except CannotRun as error:
            if error.fault.verdict not in OVER_A_LIMIT:
                raise
        with self._slots.enter(alone=True):
            return open_runner(solver, self._workspace, self._limits)

    def _show(self, solver: Solver, doing: str, more_done: float) -> None:
        self._done[solver.name] = min(1, self._done[solver.name] + more_done)
        self._progress.show(f"{doing} {solver.name}", sum(self._done.values()) / len(self._solvers))


def _blank(solver: Solver) -> SolverResult:
    return SolverResult(
        name=solver.name,
        verdict="ok",
        source=one_line(solver.source),
        form=solver.form,
        taken_as=solver.taken_as,
        source_hash=solver.digest,
        revision=solver.revision,
        site=solver.site,
        optional=not solver.named,
    )
