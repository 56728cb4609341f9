"""Try a failed solver's candidate edits: cheaply on boards that it fails, then in a whole check."""

import statistics
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from time import monotonic

from bench.check.examine import Examination
from bench.check.repair.candidates import Candidate, candidates
from bench.check.slots import Slots
from bench.check.syntax import Tree
from bench.results.schema import Failure, Repair
from bench.runners.interface import OVER_A_LIMIT, CannotRun, Fault, Runner, Trial
from bench.runners.opening import open_runner
from bench.runners.process.workspace import Workspace
from bench.workload.chunks import Case
from bench.workload.plan import MODULE_BOARDS, Plan
from generators import Board, reference, text

NEW_BOARDS = 1500
_BATCH = 60  # edits that are built together
_SCREENING_BOARDS = 120
_LEAST_SECONDS = 0.04  # for one board


class Search:
    def __init__(
        self, examination: Examination, failures: list[Failure], workspace: Workspace, lanes: int
    ) -> None:
        self._examination, self._failures = examination, failures
        self._workspace, self._lanes = workspace, lanes
        self._mode = failures[0].mode
        answered = examination.sweeps[0].answered
        self._failing = [text.parse(failure.board) for failure in failures]
        self._failing += [finding.board for finding in examination.findings]
        self._failing += [board for board, got, right in answered if got != right][:8]
        self._passing = [board for board, got, right in answered if got == right]
        spread = self._passing[:: 1 + len(self._passing) // _SCREENING_BOARDS]
        # An edit that does not cure a runaway costs a whole timeout, so quick boards go first.
        runaway = failures[0].verdict in OVER_A_LIMIT
        boards = (
            [*spread[:2], *self._failing, *spread[2:]] if runaway else [*self._failing, *spread]
        )
        self._boards = [(board, reference.answer(board)) for board in dict.fromkeys(boards)]
        self._verifying = threading.Lock()
        self._found: Repair | None = None

    def run(self, seconds: float) -> Repair | None:
        tree = Tree.of(self._examination.solver.snapshot)
        if tree is None:
            return None
        self._deadline = monotonic() + seconds
        self._source = tree.source.decode()
        found = candidates(tree, [failure.line for failure in self._failures if failure.line])
        batches = iter([found[at : at + _BATCH] for at in range(0, len(found), _BATCH)])
        with ThreadPoolExecutor(self._lanes) as pool:
            list(pool.map(self._work_through, [batches] * self._lanes))
        return self._found

    @property
    def _is_over(self) -> bool:
        return self._found is not None or monotonic() > self._deadline

    def _work_through(self, batches: Iterator[list[Candidate]]) -> None:
        runner = self._examination.runner.twin()
        seconds = None
        for batch in batches:
            with self._verifying:  # leave the cores to an edit that is being verified
                if self._is_over:
                    break
            # The first batch also holds the source as it is, to learn how long a board takes.
            unedited = [] if seconds else [self._source]
            trials = runner.variants([*(each.source for each in batch), *unedited], self._mode)
            seconds = seconds or self._time_limit(trials.pop())
            survivors = [
                candidate
                for candidate, trial in zip(batch, trials, strict=True)
                if trial and not self._is_over and self._survives(trial, seconds)
            ]
            with self._verifying:
                for candidate in sorted(survivors, key=lambda each: each.size):
                    if self._found or monotonic() > self._deadline + 5:
                        break
                    if self._survives(trials[batch.index(candidate)], seconds):  # boards were added
                        self._found = self._verified(candidate)
        runner.stop()

    def _time_limit(self, unedited: Trial | None) -> float:
        times = []
        for board in self._passing[:5] if unedited else []:
            began = monotonic()
            assert unedited
            unedited(board, 1)
            times.append(monotonic() - began)
        return max(_LEAST_SECONDS, 8 * statistics.median(times or [0.02]))

    def _survives(self, trial: Trial | None, seconds: float) -> bool:
        for at, (board, answer) in enumerate(list(self._boards)):
            limit = seconds * max(1, board.cells / 2000)
            got = trial(board, limit) if trial else None
            if at > 3 and trial and isinstance(got, Fault) and got.verdict == "timeout":
                got = trial(board, 3 * limit)  # it has come far, and the machine may have stalled
            if got != answer:
                if at > 3:  # a board that stops one edit is likely to stop others
                    self._boards = list(
                        dict.fromkeys([*self._boards[:3], (board, answer), *self._boards])
                    )
                return False
        return True

    def _verified(self, candidate: Candidate) -> Repair | None:
        """The whole check again, with the boards that failed, and then boards of another seed."""
        before = self._examination
        solver, plan = before.solver.edited(candidate.source), before.plan
        failed = tuple(Case(board, "", "failures") for board in dict.fromkeys(self._failing))
        usual = Plan(seed=plan.seed, rules=plan.rules, site=plan.site, larger=plan.larger)
        new_boards = MODULE_BOARDS if "call" in before.runner.modes else NEW_BOARDS
        plans = [
            replace(usual, seed=plan.seed ^ 2**62, boards=new_boards, larger=()),
            replace(plan, cases=plan.cases + failed, patience=None),
        ]
        if (plan.family, plan.sizes, plan.boards) != (usual.family, usual.sizes, usual.boards):
            plans.append(usual)
        with suppress(CannotRun):
            runner = open_runner(solver, self._workspace, before.runner.limits)
            try:
                counts = [self._right_on(runner, each, new=each is plans[0]) for each in plans]
            except CannotRun:
                return None
            finally:
                runner.stop()
            return Repair(
                line=candidate.line, old=candidate.old, new=candidate.new, boards=sum(counts)
            )
        return None

    def _right_on(self, runner: Runner, plan: Plan, *, new: bool) -> int:
        """How many boards were tried. Raises CannotRun at the first fault."""
        examination = Examination(
            self._examination.solver, runner, plan, Slots(self._lanes), self._lanes
        )
        examination.sweep(runner.modes[:1] if new else None, thorough=False)
        if examination.findings:
            board: Board = examination.findings[0].board
            self._boards.insert(1, (board, reference.answer(board)))
            raise CannotRun(examination.findings[0].fault)
        covered = self._examination.larger
        if not new and covered and examination.only_100_cells:
            raise CannotRun(Fault("wrong"))  # the edit has only made it fail on every other size
        return examination.sweeps[0].boards
