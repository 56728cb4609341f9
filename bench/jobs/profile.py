"""The jobs of `profile` and `worst`: check one solver briefly, and then look into its speed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, zip_longest
from pathlib import Path
from time import monotonic
from typing import Literal

from msgspec.structs import replace

from bench.boards import cases
from bench.boards.chunks import GeneratedChunk
from bench.boards.plan import Plan
from bench.check import explain
from bench.diagnose.line_counts import LineCounter
from bench.diagnose.line_profile import profile_lines
from bench.diagnose.locate import locate_line
from bench.diagnose.worst_board import SolverFailed, WorstBoardSearch
from bench.jobs.checking import Checks
from bench.jobs.job import with_notes
from bench.progress import Progress
from bench.results import store
from bench.results.schema import FORMAT, Result
from bench.runners.interface import CannotRun, Limits, LoadedSolver, Remark, unavailable
from bench.runners.sandbox.policy import may_run_edits
from bench.solvers.solver import Solver
from bench.submissions.languages import tree_of
from bench.system import machine
from bench.system.workspace import Workspace
from generators import Board, families, reference
from generators.sites import site_named

WORST = Path(".bench", "worst")
_BOARDS_CHECKED = 40
_MOST_BOARDS, _MOST_CELLS = 200, 200_000  # that are profiled, at each size


class Study:
    """The first solver is the one that is studied. A second is its baseline."""

    def __init__(
        self,
        kind: Literal["profile", "worst"],
        solvers: Sequence[Solver],
        plan: Plan,
        limits: Limits,
        workspace: Workspace,
        progress: Progress,
    ) -> None:
        self._kind, self._solvers, self._plan = kind, solvers, plan
        self._workspace, self._progress, self._began = workspace, progress, monotonic()
        brief = Plan(
            seed=plan.seed, rules=plan.rules, boards=_BOARDS_CHECKED, cases=plan.cases, patience=2
        )
        self.checks = Checks(solvers, brief, limits, min(8, machine.cores()))
        self._search: WorstBoardSearch | None = None

    def profile(self, family_names: Sequence[str]) -> None:
        if not (sides := self._checked()):
            return
        (loaded,) = sides
        self._progress.show(f"profiling {loaded.solver.name}", 0.5)
        try:
            boards: dict[int, Iterator[Board]] = {}
            if family_names or self._plan.sizes or not self._plan.cases:
                for cells in self._sizes(loaded):
                    boards[cells] = _generated(family_names or ["uniform"], cells, self._plan.seed)
            for cells in {
                c.cells for c in self._plan.cases if c.cells <= (loaded.max_cells or c.cells)
            }:
                own = [case.board for case in self._plan.cases if case.cells == cells]
                boards[cells] = chain(own, boards.get(cells, ()))
            if not boards:
                raise unavailable(f"its MAX_CELLS is {loaded.max_cells:,}")
            counting = self._counting(loaded)
            self._workspace.closing.callback(counting.stop)
            found = profile_lines(counting, boards, monotonic)
        except CannotRun as error:
            self._update(loaded, verdict="unavailable", detail=f"it cannot be profiled: {error}")
        else:
            self._update(loaded, lines=found.lines, profile=found.profile)

    def worst(self, seconds: float) -> None:
        if not (sides := self._checked()):
            return
        loaded, counting = sides[0], None
        seconds = max(seconds - (monotonic() - self._began), 0.6 * seconds)
        try:
            (cells,) = {size for each in sides for size in self._sizes(each)}
            plan = Plan(sizes=(cells,), seed=self._plan.seed, rules=self._plan.rules)
            search = self._search = WorstBoardSearch(
                loaded, next(iter(sides[1:]), None), plan.for_site(loaded.solver.site), monotonic
            )
            # On large boards, counting would leave time for very few.
            with suppress(CannotRun):
                counting = self._counting(loaded)
                self._workspace.closing.callback(counting.stop)
            is_cheap = cells <= 2000 or not loaded.in_process
            found = search.run(
                counting if is_cheap else None,
                seconds,
                lambda done: self._progress.show("searching", done),
            )
        except SolverFailed as failed:
            self._fail(failed)
            return
        except CannotRun as error:
            self._update(loaded, verdict="unavailable", detail=str(error))
            return
        self._update(loaded, worst=found.worst)
        with suppress(CannotRun):
            if counting and cells <= 100_000:
                hot = profile_lines(counting, {cells: found.boards[:1]}, monotonic)
                self._update(loaded, lines=hot.lines, profile=hot.profile)

    def save_boards(self, out: Path | None) -> list[Remark]:
        """Write the slowest boards, or after an interrupt the costliest that were found so far."""
        if not (self._search and (boards := self._search.slowest())):
            return []
        loaded, result = (
            self.checks.checked[self._solvers[0].name].loaded,
            self.checks.finished()[0],
        )
        if any(each.verdict != "ok" for each in self.checks.finished()):
            return []
        folder = _write(boards, loaded, out)
        if result.worst is None:
            return [Remark("boards-so-far", str(folder))]
        self._update(loaded, worst=replace(result.worst, cases=str(folder)))
        return []

    def so_far(self) -> Result:
        return Result(
            format=FORMAT,
            kind="check",
            study=self._kind,
            seed=self._plan.seed,
            rules=self._plan.rules,
            solvers=with_notes(self.checks),
            baseline=next((solver.name for solver in self._solvers[1:]), None),
        )

    def _checked(self) -> list[LoadedSolver]:
        """Nothing, unless all have passed."""
        self.checks.run(self._workspace, self._progress)
        for evidence in (checked.evidence for checked in self.checks.checked.values()):
            evidence.remarks = [each for each in evidence.remarks if each.kind != "slow"]
        if any(result.verdict != "ok" for result in self.checks.finished()):
            return []
        return [self.checks.checked[solver.name].loaded for solver in self._solvers]

    def _sizes(self, loaded: LoadedSolver) -> Sequence[int]:
        site = site_named(loaded.solver.site)
        for cells in self._plan.sizes:
            if cells > (loaded.max_cells or cells):
                raise unavailable(f"its MAX_CELLS is {loaded.max_cells:,}")
            if not site.has_size(cells):
                raise unavailable(f"{site.title} has no boards of {cells:,} cells")
        return self._plan.sizes or [site_named(self._solvers[0].site).usual_size]

    def _counting(self, loaded: LoadedSolver) -> LineCounter:
        """Its first board, on which it may set itself up, is one that it has passed."""
        tree = tree_of(loaded.solver.snapshot)
        if tree and not tree.is_python and not may_run_edits(loaded.solver, self._workspace):
            why = "this system has no sandbox for a counting copy of it"
            raise unavailable(f"{why}. If you trust it, add --no-sandbox.")
        return LineCounter(
            loaded,
            self.checks.checked[loaded.solver.name].evidence.sweeps[0].kept[-1][0][0],
        )

    def _fail(self, failed: SolverFailed) -> None:
        loaded, finding = failed.loaded, failed.finding
        try:
            failure = explain.explain_failure(finding, loaded, loaded.quick_runner(0))
            self._update(
                loaded,
                verdict=failure.verdict,
                wrong_boards=1,
                failures=[locate_line(failure, loaded)],
            )
        except CannotRun as error:
            self._update(loaded, verdict="unavailable", detail=str(error))

    def _update(self, loaded: LoadedSolver, **fields: object) -> None:
        self.checks.update(loaded.solver.name, **fields)


def _generated(names: Sequence[str], cells: int, seed: int) -> Iterator[Board]:
    """The families take turns."""
    names = [name for name in names if cells == 100 or families.has_any_size(name)] or ["uniform"]
    each = max(1, min(_MOST_BOARDS, _MOST_CELLS // cells) // len(names))
    batches = (GeneratedChunk(name, cells, seed, "contest", 0, each).load()[0] for name in names)
    return filter(None, chain.from_iterable(zip_longest(*batches)))


def _write(boards: Sequence[Board], loaded: LoadedSolver, folder: Path | None) -> Path:
    if folder is None:
        store.prepare_folder()
        stem = loaded.solver.stem
        folder = next(path for n in count(1) if not (path := WORST / f"{stem}-{n}").exists())
    site = site_named(loaded.solver.site)
    for number, board in enumerate(boards, 1):
        cases.write_pair(folder, f"worst-{number}", site.write([board]), reference.answer(board))
    return folder
