"""Try a failed solver's candidate edits: cheaply on boards that it fails, then in a whole check."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from time import monotonic

from bench.check.examine import Examination
from bench.check.repair.candidates import Candidate, candidates
from bench.check.slots import Slots
from bench.check.sweep import FEWEST_FRESH
from bench.check.syntax import Tree
from bench.results.schema import Failure, Mode, Repair
from bench.runners.interface import OVER_A_LIMIT, CannotRun, Fault, Runner, Trial
from bench.runners.opening import open_runner
from bench.runners.process.workspace import Workspace
from bench.workload.chunks import Case
from bench.workload.plan import Plan
from generators import reference, text

# An edit can be wrong on one board in thousands. That hardly happens to the plainest kinds, which
# only move a bound or swap an operator.
NEW_BOARDS, NEW_BOARDS_IF_UNUSUAL = 1500, 4000
_USUAL_COST = 1.6
_FIRST_WAVE, _LARGEST_WAVE = 30, 100  # edits that one lane builds together
_SCREENING_BOARDS = 120
_LEAST_SECONDS = 0.03  # for one board


def _waves(found: list[Candidate], lanes: int) -> Iterator[list[Candidate]]:
    at, size = 0, _FIRST_WAVE
    while at < len(found):
        yield found[at : at + size * lanes]
        at, size = at + size * lanes, min(2 * size, _LARGEST_WAVE)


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
        self._seconds: dict[Runner, float] = {}  # that a board may take in each lane

    def run(self, seconds: float) -> Repair | None:
        tree = Tree.of(self._examination.solver.snapshot)
        if tree is None:
            return None
        self._deadline = monotonic() + seconds
        self._source = tree.source.decode()
        found = candidates(tree, [failure.line for failure in self._failures if failure.line])
        runners = [self._examination.runner.twin() for _ in range(self._lanes)]
        try:
            with ThreadPoolExecutor(self._lanes) as pool:
                for wave in _waves(found, self._lanes):
                    shares = [wave[lane :: self._lanes] for lane in range(self._lanes)]
                    survivors = list(chain.from_iterable(pool.map(self._screen, runners, shares)))
                    if repair := self._best_of(survivors):
                        return repair
                    if monotonic() > self._deadline:
                        break
        finally:
            for runner in runners:
                runner.stop()
        return None

    def _screen(self, runner: Runner, share: list[Candidate]) -> list[tuple[Candidate, Trial]]:
        # The first wave also holds the source as it is, to learn how long a board takes.
        unedited = [] if runner in self._seconds else [self._source]
        trials = runner.variants([*(each.source for each in share), *unedited], self._mode)
        if unedited:
            self._seconds[runner] = self._time_limit(trials.pop())
        return [
            (candidate, trial)
            for candidate, trial in zip(share, trials, strict=True)
            if trial
            and monotonic() < self._deadline
            and self._survives(trial, self._seconds[runner])
        ]

    def _best_of(self, survivors: list[tuple[Candidate, Trial]]) -> Repair | None:
        """The smallest edit of the most ordinary kind that passes."""
        for at, (candidate, trial) in enumerate(
            sorted(survivors, key=lambda s: s[0].cost + s[0].size / 30)
        ):
            if at and monotonic() > self._deadline:
                break
            # An edit that fails adds its board, which may rule out the next one cheaply.
            if (not at or self._survives(trial, max(self._seconds.values()))) and (
                repair := self._verified(candidate)
            ):
                return repair
        return None

    def _time_limit(self, unedited: Trial | None) -> float:
        times = []
        for board in self._passing[:8] if unedited else []:
            began = monotonic()
            assert unedited
            unedited(board, 1)
            times.append(monotonic() - began)
        return max(_LEAST_SECONDS, 8 * min(times, default=0.02))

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
        """New boards first, and then the whole check again with the boards that failed."""
        before = self._examination
        plan = before.plan
        usual = Plan(seed=plan.seed, rules=plan.rules, site=plan.site, larger=plan.larger)
        count = NEW_BOARDS if candidate.cost <= _USUAL_COST else NEW_BOARDS_IF_UNUSUAL
        new_seed = plan.seed ^ 2**62
        failed = tuple(Case(board, "", "failures") for board in dict.fromkeys(self._failing))
        new = [replace(usual, seed=new_seed, boards=count)]
        whole = [replace(plan, cases=plan.cases + failed, patience=None)]
        if (plan.family, plan.sizes) != (usual.family, usual.sizes):
            new.append(replace(plan, seed=new_seed, boards=None, cases=(), saved_failures=False))
        if len(new) > 1 or plan.boards is not None:
            whole.append(usual)

        solver = before.solver.edited(candidate.source)
        try:
            runner = open_runner(solver, self._workspace, before.runner.limits)
            try:
                # The whole check has the other modes, and the boards in fresh processes.
                modes = [mode for mode in runner.modes if mode in (runner.modes[0], self._mode)]
                boards = sum(self._boards_passed(runner, each, modes, 0) for each in new)
                boards += sum(
                    self._boards_passed(runner, each, runner.modes, FEWEST_FRESH) for each in whole
                )
            finally:
                runner.stop()
        except CannotRun:
            return None
        return Repair(line=candidate.line, old=candidate.old, new=candidate.new, boards=boards)

    def _boards_passed(self, runner: Runner, plan: Plan, modes: Sequence[Mode], fresh: int) -> int:
        """Raises CannotRun at the first fault."""
        before = self._examination
        examination = Examination(before.solver, runner, plan, Slots(self._lanes), self._lanes)
        examination.sweep(modes, thorough=False, fresh=fresh)
        if examination.findings:
            board = examination.findings[0].board
            self._boards.insert(1, (board, reference.answer(board)))
            raise CannotRun(examination.findings[0].fault)
        if before.larger and examination.only_100_cells:
            raise CannotRun(Fault("wrong"))  # the edit has only made it fail on every other size
        swept = examination.sweeps[0]
        return swept.boards - swept.origins["failures"]
