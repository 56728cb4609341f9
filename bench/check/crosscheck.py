"""Check solvers against the reference, from opening each to its verdict."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

from msgspec.structs import replace

from bench.check import cases
from bench.check.gate import Gate
from bench.check.investigate import investigate
from bench.check.plan import PROGRAM_BOARDS, Chunk, Generated, Plan
from bench.check.sweep import Sweep
from bench.progress import Progress
from bench.results.schema import Mode, SolverResult
from bench.runners.interface import OVER_A_LIMIT, CannotRun, Limits, Runner, Solver
from bench.runners.languages import sanitized_by_default
from bench.runners.opening import open_runner
from bench.runners.workspace import Workspace
from bench.wording import counted, one_line

_MOST_CALLS_BESIDE_BATCHES = 100_000


class Crosscheck:
    """Its results can be read at any time, and hold the solvers finished so far."""

    def __init__(self, solvers: Sequence[Solver], plan: Plan, limits: Limits, jobs: int) -> None:
        self._solvers, self._plan, self._limits, self._jobs = solvers, plan, limits, jobs
        self._gate = Gate(jobs)
        self._done = {solver.name: 0.0 for solver in solvers}  # the share of each one's boards
        self._results: dict[str, SolverResult] = {}
        self.passed: dict[str, Runner] = {}

    def run(self, workspace: Workspace, progress: Progress) -> None:
        self._progress = progress
        with ThreadPoolExecutor(self._jobs) as pool:
            list(pool.map(partial(self._check, workspace), self._solvers))

    def results(self) -> list[SolverResult]:
        return [self._results[s.name] for s in self._solvers if s.name in self._results]

    def _check(self, workspace: Workspace, solver: Solver) -> None:
        result = SolverResult(
            name=solver.name, verdict="ok", source=one_line(solver.source), taken_as=solver.taken_as
        )
        self._show(solver, "building" if solver.is_program else "loading", 0)
        try:
            runner = self._open(solver, workspace)
            try:
                result = self._examine(solver, runner, result)
            finally:
                runner.stop()
        except CannotRun as error:
            result = replace(result, verdict=error.fault.verdict, detail=error.fault.detail)
        self._results[solver.name] = result
        if result.verdict == "ok":
            self.passed[solver.name] = runner
        self._show(solver, "checked", 1)
        self._progress.step(f"checked {solver.name}: {result.verdict}")

    def _open(self, solver: Solver, workspace: Workspace) -> Runner:
        try:
            with self._gate.enter():
                return open_runner(solver, workspace, self._limits)
        except CannotRun as error:
            if error.fault.verdict not in OVER_A_LIMIT:
                raise
        with self._gate.enter(alone=True):
            return open_runner(solver, workspace, self._limits)

    def _examine(self, solver: Solver, runner: Runner, result: SolverResult) -> SolverResult:
        sweeps = self._sweeps(solver, runner)
        if not sweeps[0].boards:
            most = f"its MAX_CELLS is {runner.max_cells:,}"
            raise CannotRun("unavailable", f"{most}, less than every board asked for")
        widest, last = max(sweeps, key=lambda sweep: sweep.boards), sweeps[-1]
        result = replace(
            result,
            boards=widest.boards,
            boards_by_mode={sweep.mode: sweep.boards for sweep in sweeps},
            boards_by_family=dict(widest.origins.most_common()),
            wrong_boards=last.wrong,
            notes=list(_notes(solver, sweeps)),
        )
        if (finding := last.finding) is None:
            return result
        if finding.fault.verdict == "unavailable":
            raise CannotRun("unavailable", finding.fault.detail)
        self._show(solver, "shrinking a failure of", self._done[solver.name])
        with self._gate.enter(alone=finding.fault.verdict in OVER_A_LIMIT):
            failure = investigate(finding, runner, last.answered)
        return replace(result, verdict=failure.verdict, failures=[failure])

    def _sweeps(self, solver: Solver, runner: Runner) -> list[Sweep]:
        """One for each of the solver's modes, up to the first that finds a fault."""
        plan, most_cells = self._plan, runner.max_cells or float("inf")
        sizes = [cells for cells in plan.sizes if cells <= most_cells]
        given = plan.cases or cases.saved_failures(solver, plan)
        total = len(given) + sum(plan.count(cells, solver.is_program) for cells in sizes)

        def advance(boards: int) -> None:
            done = self._done[solver.name] + boards / (total * len(runner.modes))
            self._show(solver, "checking", done)

        lanes = [runner, *(runner.twin() for _ in range(self._jobs // len(self._solvers) - 1))]
        sweeps: list[Sweep] = []
        for mode in runner.modes:
            generated = (_share(plan.generated(c, solver.is_program), mode, runner) for c in sizes)
            chunks: Iterable[Chunk] = chain((c for c in given if c.cells <= most_cells), *generated)
            sweeps.append(Sweep(mode, self._gate, advance))
            sweeps[-1].run(lanes, chunks, plan.patience)
            if finding := sweeps[-1].finding:
                if finding.fault.verdict == "unavailable" and len(sweeps) > 1:
                    sweeps.pop()  # a second mode that cannot run takes nothing from the first
                break
        for lane in lanes[1:]:
            lane.stop()
        return sweeps

    def _show(self, solver: Solver, doing: str, done: float) -> None:
        self._done[solver.name] = done
        self._progress.show(f"{doing} {solver.name}", sum(self._done.values()) / len(self._solvers))


def _share(chunks: Iterator[Generated], mode: Mode, runner: Runner) -> Iterator[Generated]:
    """A solver's main mode gets every board, and a costly second mode only the first ones."""
    most = float("inf")
    if mode == "sanitized":
        most = PROGRAM_BOARDS
    elif mode == "call" and "batch" in runner.modes:
        most = _MOST_CALLS_BESIDE_BATCHES
    for chunk in chunks:
        if chunk.start >= most:
            return
        yield chunk


def _notes(solver: Solver, sweeps: list[Sweep]) -> Iterator[str]:
    if excused := sum(sweep.excused for sweep in sweeps):
        runs = counted(excused, "run")
        yield f"{runs} passed a limit or got killed, but not when repeated alone: no failure."
    first, later = sweeps[-1].finding, sweeps[-1].ended_by
    if first and later and later.verdict != first.fault.verdict:
        yield f"A later board ended the check with another verdict: {later.verdict}."
    if any(sweep.out_of_time for sweep in sweeps):
        yield "It is slow, so it got fewer boards than usual. `check --boards N` insists on N."
    unsanitized = len(sweeps) == 1 and not sweeps[0].finding
    if unsanitized and solver.kind == "program" and sanitized_by_default(solver.target):
        yield "The sanitizers do not work here, so undefined behaviour was not looked for."
