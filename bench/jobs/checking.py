"""Check a job's solvers side by side. One solver's trouble never costs another's result."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from bench.boards.plan import Plan
from bench.check.evidence import Evidence, gather_evidence
from bench.check.explain import explain_failure
from bench.check.sweep import Effort
from bench.diagnose.locate import locate_line
from bench.formatting import one_line
from bench.progress import Progress
from bench.results.schema import Failure, Mode, SolverResult
from bench.runners.files_read import users_own
from bench.runners.interface import (
    CannotRun,
    Fault,
    Limits,
    LoadedSolver,
    Remark,
    Runner,
    usual_mode,
)
from bench.runners.retry import ConcurrencyLimit, retry_if_flaky
from bench.runners.sandbox import refusals
from bench.runners.sandbox.policy import is_confined, is_isolated, may_run_edits
from bench.solvers.solver import Solver
from bench.submissions import other_sites, warm
from bench.submissions.languages import tree_of
from bench.submissions.loading import load_solver
from bench.system.workspace import Workspace
from generators.sites import SITES

_MOST_FAILURES = 3


@dataclass(frozen=True)
class Checked:
    """A solver that could be run, and what its boards showed."""

    loaded: LoadedSolver
    runners: dict[Mode, Runner]  # as in `ways`, but with the usual one screened
    plan: Plan
    evidence: Evidence

    def stop(self) -> None:
        for runner in self.runners.values():
            runner.stop()
        self.loaded.stop()


def check(loaded: LoadedSolver, plan: Plan, effort: Effort) -> Checked:
    """Raises CannotRun if no board could be judged."""
    runners = {**loaded.runners, usual_mode(loaded): loaded.quick_runner(warm.FRESH_BOARDS)}
    return Checked(loaded, runners, plan, gather_evidence(loaded, runners, plan, effort))


def failures(checked: Checked) -> Iterator[Failure]:
    """The first finding decides the verdict. A further one must be beyond doubt."""
    answered = checked.evidence.answered
    for at, finding in enumerate(checked.evidence.findings[:_MOST_FAILURES]):
        failure = explain_failure(finding, checked.loaded, checked.runners[finding.mode], answered)
        if not at or failure.recurs == "always":
            yield failure
        if not at and failure.recurs != "always":
            return


class Checks:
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
        self.solvers, self._plan, self.limits, self._jobs = solvers, plan, limits, jobs
        self._any_site, self._concurrency = any_site, ConcurrencyLimit(jobs)
        self._done = {solver.name: 0.0 for solver in solvers}  # the share of each one's boards
        self.results: dict[str, SolverResult] = {}
        self.checked: dict[str, Checked] = {}

    def run(self, workspace: Workspace, progress: Progress) -> None:
        self._workspace, self._progress = workspace, progress
        with ThreadPoolExecutor(self._jobs) as pool:
            list(pool.map(self._finish, sorted(self.solvers, key=_length, reverse=True)))

    def finished(self) -> list[SolverResult]:
        return [self.results[s.name] for s in self.solvers if s.name in self.results]

    def update(self, name: str, **fields: object) -> None:
        """Add to a solver's result what was learnt after its check."""
        self.results[name] = replace(self.results[name], **fields)

    def files_read(self) -> list[Path]:
        """The user's files that the solvers were seen to read."""
        paths: set[Path] = set()
        for loaded in (each.loaded for each in list(self.checked.values())):
            tree = loaded.solver.old_tree
            paths.update(map(tree.today, loaded.files_read()) if tree else loaded.files_read())
        return users_own(paths, self._workspace.root) if paths else []

    def _finish(self, solver: Solver) -> None:
        self._show(solver, "starting", 0)
        try:
            checked = self._in_its_own_form(solver)
            solver = checked.loaded.solver
            self._show(solver, "explaining", 0)
            if checked.evidence.findings and tree_of(solver.snapshot):
                checked.evidence.may_edit = may_run_edits(solver, self._workspace)
            try:
                with self._concurrency.enter():
                    result = _result(checked)
            finally:
                checked.stop()
            self.checked[solver.name] = checked
        except CannotRun as error:
            fault = error.fault
            result = replace(
                _blank(solver), verdict=fault.verdict, detail=fault.detail, cause=fault.cause
            )
        except OSError as error:
            result = replace(
                _blank(solver), verdict="unavailable", detail=self._workspace.explain(error)
            )
        self.results[solver.name] = replace(result, confined=is_confined(solver, self._workspace))
        self._show(solver, "checked", 1)

    def _in_its_own_form(self, solver: Solver) -> Checked:
        try:
            checked = self._check(solver)
        except CannotRun as error:  # a site's function may compile only with the site's driver
            may_differ = error.fault.verdict == "compile-error" and self._any_site and solver.site
            if may_differ and (other := other_sites.other_form(solver, self._open, compiles=False)):
                return self._check(other)
            other_sites.require_whole(solver, error.fault)
            raise
        if not checked.loaded.in_process and checked.evidence.is_nearly_always_wrong:
            checked.stop()
            other_sites.require_whole(solver, checked.evidence.findings[0].fault)
            other_sites.require_standard_input(
                solver, self._open, may_run_edits(solver, self._workspace)
            )
            if self._any_site and (other := other_sites.other_form(solver, self._open)):
                return self._check(other)
        return checked

    def _check(self, solver: Solver) -> Checked:
        loaded, plan = self._open(solver), self._plan.for_site(solver.site)
        total = len(loaded.runners) * (
            len(plan.cases) + sum(plan.counts(usual_mode(loaded)).values())
        )
        effort = Effort(
            self._concurrency,
            lanes=max(1, self._jobs // len(self.solvers)),
            thorough=True,
            advance=lambda boards: self._show(solver, "checking", boards / total),
        )
        checked = check(loaded, plan, effort)
        if is_isolated(solver, self._workspace) and (refusal := _silent_refusal(checked)):
            checked.stop()
            raise CannotRun(refusal)
        return checked

    def _open(self, solver: Solver) -> LoadedSolver:
        return retry_if_flaky(
            lambda: load_solver(solver, self._workspace, self.limits), self._concurrency
        )

    def _show(self, solver: Solver, doing: str, more_done: float) -> None:
        self._done[solver.name] = min(1, self._done[solver.name] + more_done)
        self._progress.show(f"{doing} {solver.name}", sum(self._done.values()) / len(self.solvers))


def _result(checked: Checked) -> SolverResult:
    evidence = checked.evidence
    found = [locate_line(failure, checked.loaded) for failure in failures(checked)]
    if not (found or checked.loaded.in_process):
        evidence.remarks += _remarks_on_a_pass(checked)
    if not evidence.may_edit:
        evidence.remarks.append(Remark("unsafe-to-edit"))
    if line := checked.loaded.solver.chosen_line:
        evidence.remarks.append(Remark("several", line))
    widest, last = max(evidence.sweeps, key=lambda swept: swept.boards), evidence.sweeps[-1]
    return replace(
        _blank(checked.loaded.solver),
        verdict=found[0].verdict if found else "ok",
        failures=found,
        boards=widest.boards,
        boards_by_mode={swept.mode: swept.boards for swept in evidence.sweeps},
        boards_by_family=dict(sorted(widest.origins.items(), key=lambda item: (-item[1], item[0]))),
        sizes=sorted(+widest.sizes),
        larger_boards=evidence.larger,
        screened=evidence.sweeps[0].screened,
        wrong_boards=max(last.wrong + last.stopped, bool(found)),
        untried_cases=evidence.untried_cases,
        compiler=one_line(checked.loaded.compiler),
    )


def _silent_refusal(checked: Checked) -> Fault | None:
    """A solver may go on after the sandbox has refused it something, and then fail for that.

    A board that it got right is the control, unless it gives one answer to every board. One whose
    answers vary and are all wrong was plainly not stopped.
    """
    if not checked.evidence.findings:
        return None
    finding, answered = checked.evidence.findings[0], checked.evidence.sweeps[0].answered
    fault, snapshot = finding.fault, checked.loaded.solver.snapshot
    is_stuck = len({got for _, got, _ in answered}) <= 1
    passed = next((board for board, got, right in answered if got == right and not is_stuck), None)
    if not is_stuck and fault.verdict != "crash" and not isinstance(fault.got, str):
        from bench.submissions.harmless import is_harmless

        if fault.verdict != "wrong" or passed is None or (snapshot and is_harmless(snapshot)):
            return None
    refusal = checked.loaded.refusal(finding.board, passed)
    return refusal and refusals.with_failure(refusal, fault)


def _remarks_on_a_pass(checked: Checked) -> Iterator[Remark]:
    swept = [swept.mode for swept in checked.evidence.sweeps]
    if "sanitized" in checked.runners and "sanitized" not in swept:
        yield Remark("unsanitized")
    for batch, _, _ in checked.evidence.sweeps[0].kept[:1]:
        yield from checked.loaded.remarks(batch[0])


def _length(solver: Solver) -> int:
    """The longest source is likely to compile longest, so it starts first."""
    return sum(map(len, solver.snapshot.texts.values())) if solver.snapshot else 0


def _blank(solver: Solver) -> SolverResult:
    return SolverResult(
        name=solver.name,
        verdict="ok",
        source=one_line(solver.source),
        form=solver.form,
        taken_as=solver.taken_as,
        source_hash=solver.digest,
        revision=solver.revision,
        site=solver.site and (SITES[solver.site].option or solver.site),
        optional=not solver.named,
        subject=solver.subject,
    )
