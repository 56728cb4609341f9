"""One solver's check, from its sweeps to its verdict."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from msgspec.structs import replace

from bench.check.finding import Answered, Finding, fault_on
from bench.check.investigate import SHRINK_SECONDS, Investigation
from bench.check.slots import Slots
from bench.check.sweep import FEWEST_FRESH, Sweep
from bench.results.schema import Failure, Mode, SolverResult
from bench.runners.interface import OVER_A_LIMIT, Runner, unavailable
from bench.runners.program.languages import BY_SUFFIX, max_cells_line
from bench.runners.solver import Solver
from bench.wording import counted
from bench.workload import cases
from bench.workload.chunks import Case, Chunk
from bench.workload.plan import Plan
from generators import Board, contest
from generators.sites import BAEKJOON, SITES

_MOST_FAILURES = 3
_FEWEST_TO_SCREEN = 100  # for fewer boards, a warm process costs more than it saves
# A solver's usual mode gets every board, and a costly second mode only the first ones.
_MOST_BOARDS: dict[Mode, int] = {"sanitized": 300, "together": 40}
_MOST_CALLS_BESIDE_BATCHES = 100_000


@dataclass
class Examination:
    solver: Solver
    runner: Runner
    plan: Plan
    slots: Slots
    lanes: int = 1
    advance: Callable[[float], None] = lambda _: None  # by this share of the work
    sweeps: list[Sweep] = field(default_factory=list)  # one for each mode
    larger: Sweep | None = None
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    only_100_cells: bool = False

    def sweep(
        self,
        modes: Iterable[Mode] | None = None,
        *,
        thorough: bool = True,
        fresh: int = FEWEST_FRESH,
    ) -> None:
        """Try each mode, and then larger boards, until there is a finding."""
        runner, modes = self.runner, list(modes or self.runner.modes)
        given = [c for c in self.plan.cases or self._saved_failures() if self._fits(c)]
        total = len(given) + sum(self.plan.counts(modes[0]).values())
        lanes = [runner, *(runner.twin() for _ in range(self.lanes - 1))]
        for mode in modes:
            sweep = Sweep(
                mode,
                self.slots,
                lambda boards: self.advance(boards / (total * len(modes))),
                thorough=thorough and mode in ("call", "batch", "program"),
                screening=mode == "program" and total >= _FEWEST_TO_SCREEN,
                fresh=fresh,
            )
            in_order = mode == "together"  # each board is to follow the one before it
            chunks = chain(given, self._generated(mode))
            sweep.run(lanes[:1] if in_order else lanes, chunks, self.plan.patience)
            blocked = [f for f in sweep.findings if f.fault.verdict == "unavailable"]
            if blocked and not self.sweeps:
                raise unavailable(blocked[0].fault.detail)
            self.findings = [f for f in sweep.findings if f not in blocked]
            if sweep.boards or not self.sweeps:
                self.sweeps.append(sweep)
            if blocked and sweep.boards:
                self.notes.append(
                    f"After {counted(sweep.boards, 'board')}, {blocked[0].fault.detail}."
                )
            if self.findings:
                break
        for lane in lanes[1:]:
            lane.stop()
        if not self.sweeps[0].boards:
            raise unavailable(
                f"its MAX_CELLS is {runner.max_cells:,}, less than every board asked for"
            )
        if not self.findings and "call" in modes and self.plan.site == BAEKJOON:
            self._sweep_larger()

    @property
    def answered(self) -> list[Answered]:
        return self.sweeps[-1].answered

    @property
    def is_nearly_always_wrong(self) -> bool:
        """One wrong answer, as in a replay, does not show that."""
        first = self.sweeps[0]
        lone_answer = first.wrong == first.boards == 1
        return bool(self.findings) and first.right < 0.3 * first.boards and not lone_answer

    def result(self, blank: SolverResult, shrink_seconds: float = SHRINK_SECONDS) -> SolverResult:
        widest = max(self.sweeps, key=lambda sweep: sweep.boards)
        failures = list(self._failures(shrink_seconds))
        return replace(
            blank,
            verdict=failures[0].verdict if failures else "ok",
            failures=failures,
            boards=widest.boards,
            boards_by_mode={sweep.mode: sweep.boards for sweep in self.sweeps},
            boards_by_family=dict(
                sorted(widest.origins.items(), key=lambda item: (-item[1], item[0]))
            ),
            sizes=sorted(+widest.sizes),
            larger_boards=dict(+self.larger.sizes) if self.larger else {},
            screened=self.sweeps[0].screened,
            wrong_boards=self.sweeps[-1].wrong,
            notes=list(self._notes()),
        )

    def _generated(self, mode: Mode) -> Iterator[Chunk]:
        most = _MOST_BOARDS.get(mode, float("inf"))
        if mode == "call" and "batch" in self.runner.modes:
            most = _MOST_CALLS_BESIDE_BATCHES
        if mode == "together":
            most /= len(self.plan.counts(mode))  # some of each size
        for chunk in filter(self._fits, self.plan.generated(self.runner.modes[0])):
            if chunk.start < most:
                yield chunk

    def _fits(self, chunk: Chunk) -> bool:
        return chunk.cells <= (self.runner.max_cells or chunk.cells)

    def _saved_failures(self) -> Iterator[Case]:
        """Those that fit the plan's sizes and rules."""
        if not self.plan.saved_failures:
            return
        for case in cases.saved_failures(cases.failure_stem(self.solver.name, self.solver.path)):
            if self.plan.site != BAEKJOON:
                allowed = not SITES[self.plan.site].broken_rule(case.board)
            else:
                allowed = self.plan.rules == "open" or not contest.broken_rule(
                    case.board, any_size=True
                )
            if allowed and case.cells in self.plan.counts(self.runner.modes[0]):
                yield case

    def _sweep_larger(self) -> None:
        """Being too slow for a size that the user did not ask for is no failure."""
        for mode in self.runner.modes:
            sweep = Sweep(mode, self.slots, lenient=True)
            most = max(+self.larger.sizes, default=0) if self.larger else float("inf")
            chunks = [c for c in self.plan.larger_boards(self.runner.max_cells) if c.cells <= most]
            sweep.run([self.runner], chunks, self.plan.patience)
            self.larger = self.larger or sweep
            if not sweep.findings:
                continue
            finding = sweep.findings[0]
            if finding.fault.verdict == "unavailable":
                raise unavailable(finding.fault.detail)
            if self._is_for_100_cells():
                self.larger, self.only_100_cells = None, True
                line = max_cells_line(self.solver.path)
                self.notes.append(
                    "It fails even on an empty board of another size, so it was checked at 100 "
                    f"cells only. If that is intended, add to its file: {line}"
                )
                return
            if finding.fault.verdict not in OVER_A_LIMIT:
                self.findings = [finding]
                return
            del self.larger.sizes[finding.batch.cells]
            self.notes.append(
                f"It exceeds a limit at {finding.batch.cells:,} cells ({finding.fault.cause}), so "
                "it was not checked at that size or above."
            )

    def _is_for_100_cells(self) -> bool:
        """Twice, so that a solver which fails now and then is not excused."""
        self.runner.stop()
        empty = [
            Board.from_jumps({}, cells) for cells in (50, min(200, self.runner.max_cells or 200))
        ]
        return any(all(fault_on(board, self.runner, "call") for _ in range(2)) for board in empty)

    def _failures(self, shrink_seconds: float) -> Iterator[Failure]:
        answered = self.answered if self.findings and self.sweeps[-1].findings else []
        for at, finding in enumerate(self.findings[:_MOST_FAILURES]):
            seconds = shrink_seconds / 2 if at else shrink_seconds
            investigation = Investigation(
                self.solver, self.runner, self.plan.site, answered, seconds
            )
            with self.slots.enter():
                failure = investigation.failure(finding)
            if not at or failure.recurs == "always":  # a further fault must be beyond doubt
                yield failure
            if not at and failure.recurs != "always":
                return

    def _notes(self) -> Iterator[str]:
        yield from self.notes
        if excused := sum(sweep.excused for sweep in self.sweeps):
            yield (
                f"{counted(excused, 'run')} exceeded a limit or got killed, but not when repeated "
                "alone. That is not counted as a failure."
            )
        if any(sweep.out_of_time for sweep in self.sweeps):
            yield "It is slow, so it got fewer boards than usual. `check --boards N` insists on N."
        if self.findings:
            return
        language = BY_SUFFIX.get(self.solver.path.suffix.lower()) if self.solver.path else None
        modes = [sweep.mode for sweep in self.sweeps]
        if "program" in modes and language and language.sanitize and "sanitized" not in modes:
            yield "The sanitizers do not work here, so undefined behaviour was not looked for."
        if answered := self.sweeps[0].answered:
            yield from self.runner.remarks(answered[0][0])
