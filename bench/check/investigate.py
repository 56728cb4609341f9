"""From a finding to a failure that can be shown: confirm it, shrink it, name its cause."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec.structs import replace as with_fields

from bench.check import confirm, mistakes, patterns
from bench.check.finding import Answered, Finding, fault_in, fault_on, signature
from bench.check.shrink import shrink
from bench.check.sweep import HURRIED, SCREEN_SECONDS
from bench.results.schema import BlowUp, Failure
from bench.runners.interface import MOST_TOGETHER, OVER_A_LIMIT, Fault, Runner, unavailable
from bench.runners.program.languages import max_cells_line
from bench.runners.solver import Solver
from generators import Board, reference, text
from generators.rules import CONTEST_CELLS
from generators.sites import BAEKJOON, SITES

SHRINK_SECONDS = 8
# A shrunk board must exceed a limit by this much, so that the replay is sure to fail.
_MARGIN = 1.25


@dataclass(frozen=True)
class _Shrunk:
    board: Board
    fault: Fault
    minimal: bool = False
    blow_up: BlowUp | None = None


@dataclass(frozen=True)
class Investigation:
    solver: Solver
    runner: Runner
    site: str = BAEKJOON
    answered: Sequence[Answered] = ()  # by the sweep
    seconds: float = SHRINK_SECONDS

    def failure(self, finding: Finding) -> Failure:
        """Raises CannotRun if the machine may be to blame. A fault over a limit is confirmed."""
        if finding.fault.verdict not in ("wrong", "undefined-behaviour"):
            fault = self._with_sanitizer_report(finding.board, finding.fault, finding)
            if trouble := self.runner.machine_trouble(fault):
                raise unavailable(trouble)
        recurs = confirm.recurs(finding, self.runner)
        shrunk, mistake, pattern = _Shrunk(finding.board, finding.fault), None, None
        if recurs == "always" and finding.fault.verdict in OVER_A_LIMIT:
            shrunk = self._shrink_runaway(finding)
        elif recurs == "always" and isinstance(finding.fault.got, int):
            pattern = patterns.of_the_answers(self.answered)
            mistake = None if pattern else mistakes.known_mistake(self.answered, self.site)
            pattern = pattern or (None if mistake else patterns.of_the_boards(self.answered))
            shrunk = self._shrink(finding, mistake)
        elif recurs == "always":
            shrunk = self._shrink(finding, None)

        board = shrunk.board
        fault = self._with_sanitizer_report(board, shrunk.fault, finding)
        together = finding.mode == "together" and recurs != "always"
        shown = self._input_up_to(finding) if together else [board]
        failure = Failure(
            verdict=fault.verdict,
            board=text.write(board),
            input=SITES[self.site].write(shown) if self.site != BAEKJOON else "",
            expected=reference.answer(board),
            got=fault.got,
            detail=self._detail(board, fault),
            cause=fault.cause,
            line=fault.line,
            code=self._code(fault.line),
            mode=finding.mode,
            found_on=finding.chunk.label(finding.fault.at),
            shrunk_from=len(finding.board.starts),
            minimal=shrunk.minimal,
            recurs=recurs,
            blow_up=shrunk.blow_up,
            pattern=pattern,
        )
        if mistake is None:
            return failure
        return with_fields(
            failure, mistake=mistake.name, lesson=mistake.lesson, match=mistake.match
        )

    def _shrink(self, finding: Finding, mistake: mistakes.Mistake | None) -> _Shrunk:
        """Keep to the same fault: an answer errs the same way, and as the known mistake does."""
        runner, wanted = self.runner, _kind(finding.board, finding.fault)
        if mistake and mistake.solve(finding.board) != finding.fault.got:
            mistake = None

        def still_fails(board: Board) -> bool:
            right = reference.answer(board)
            if mistake and mistake.solve(board) == right:
                return False  # which is far quicker to learn than by running the solver
            trial = runner.screen() if finding.mode == runner.modes[0] else None
            if trial:
                fault = fault_in(trial(board, SCREEN_SECONDS), right)
            else:
                fault = fault_on(board, runner, finding.mode)
            if fault is None or (mistake and mistake.solve(board) != fault.got):
                return False
            return _kind(board, fault) == wanted

        if runner.screen() and not still_fails(finding.board):
            runner.stop_screening()
        others = [
            board
            for board, got, right in self.answered
            if got != right and _kind(board, Fault("wrong", got=got), right) == wanted
            if not mistake or mistake.solve(board) == got
        ]
        board, minimal = shrink([finding.board, *others], still_fails, self.seconds, self.site)
        if board != finding.board:
            runner.stop()
            fault = fault_on(board, runner, finding.mode)  # as the replay will: in a fresh process
            if fault and signature(fault) == signature(finding.fault):
                return _Shrunk(board, replace(fault, at=0), minimal)
        return _Shrunk(finding.board, finding.fault, minimal and board == finding.board)

    def _shrink_runaway(self, finding: Finding) -> _Shrunk:
        """Shrink on a line's count, or else on a short clock, then try the real limits."""
        from bench.check import blow_up, syntax

        tree = syntax.Tree.of(self.solver.snapshot)
        hot = tree and blow_up.hot_line(tree, self.runner, finding.board)
        hurried = self.runner.twin(self.runner.limits.scaled(2 * HURRIED))
        patient = self.runner.twin(self.runner.limits.scaled(_MARGIN))

        def exceeds(runner: Runner) -> Callable[[Board], bool]:
            return lambda board: (
                (f := fault_on(board, runner, finding.mode)) is not None
                and f.verdict in OVER_A_LIMIT
            )

        probe = hot.reaches_cap if hot else exceeds(hurried)
        core, minimal = shrink([finding.board], probe, self.seconds, self.site, move=False)
        boards = _regrown(core, finding.board)
        board = next(
            (b for b in boards if (not hot or probe(b)) and exceeds(patient)(b)), finding.board
        )
        for runner in hurried, patient:
            runner.stop()
        if not hot:
            return _Shrunk(board, finding.fault, minimal and board == core)
        fault = replace(finding.fault, line=hot.line)
        return _Shrunk(
            board, fault, minimal and board == core, BlowUp(kind=hot.kind, times=hot.cap)
        )

    def _with_sanitizer_report(self, board: Board, fault: Fault, finding: Finding) -> Fault:
        if finding.mode != "program" or "sanitized" not in self.runner.modes:
            return fault
        report = (
            None if fault.verdict in OVER_A_LIMIT else fault_on(board, self.runner, "sanitized")
        )
        if report is None or report.verdict != "undefined-behaviour":
            return fault
        detail = f"{fault.detail}\nundefined behaviour at {report.detail}"
        return replace(fault, detail=detail, line=report.line)

    def _detail(self, board: Board, fault: Fault) -> str:
        detail = fault.detail
        if "call" in self.runner.modes and board.cells > CONTEST_CELLS and self.site == BAEKJOON:
            line = max_cells_line(self.solver.path)
            detail += f"\nIf it is only meant for small boards, add to its file: {line}"
        return detail.strip("\n")

    def _code(self, line: int | None) -> str:
        lines = self.solver.snapshot.text.split("\n") if self.solver.snapshot else []
        return lines[line - 1].strip() if line and line <= len(lines) else ""

    def _input_up_to(self, finding: Finding) -> list[Board]:
        """The boards that one process must answer for the last to fail: two, if two will do."""
        history = [board for batch in finding.earlier for board in batch]
        earlier = [*history, *finding.batch[: finding.fault.at]][-(MOST_TOGETHER - 1) :]
        for board in reversed(earlier):
            self.runner.stop()
            fault_on(board, self.runner, finding.mode)
            fault = fault_on(finding.board, self.runner, finding.mode)
            if fault and (fault.verdict, fault.got) == (finding.fault.verdict, finding.fault.got):
                return [board, finding.board]
        return [*earlier, finding.board]


def _kind(board: Board, fault: Fault, right: int | None = None) -> tuple[object, ...]:
    if not isinstance(fault.got, int):
        return signature(fault)
    right = reference.answer(board) if right is None else right
    return fault.got > right, fault.got <= 0, right < 0


def _regrown(core: Board, original: Board) -> Iterator[Board]:
    """The core, and then the core with ever more of its neighbouring snakes put back."""
    if core == original:
        return
    yield core
    if core.cells != original.cells:
        return
    kept = core.jumps
    removed = [(start, end) for start, end in original.snakes if start not in kept]
    removed.sort(key=lambda snake: min((abs(snake[0] - s) for s, _ in core.snakes), default=0))
    for count in 1, 2, 4:
        if count <= len(removed):
            yield Board.from_jumps(kept | dict(removed[:count]), core.cells)
