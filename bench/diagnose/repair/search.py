"""Look for up to three edits that repair a solver. Each builds on the one that mended most."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from time import monotonic

from bench.check.evidence import Evidence
from bench.diagnose import focus, locate
from bench.diagnose.repair import edit, patches, verify
from bench.diagnose.repair.candidates import Candidate, candidates
from bench.diagnose.repair.screening import EditScore, Screening
from bench.diagnose.repair.verify import Refuted
from bench.results.schema import Failure
from bench.runners.findings import AnsweredBoard
from bench.runners.interface import Remark
from bench.submissions.languages import tree_of
from bench.submissions.syntax import Tree
from bench.system.workspace import Workspace
from generators import Board, reference, text
from generators.rules import CONTEST_CELLS

_FIRST_WAVE, _LARGEST_WAVE = 60, 180  # edits that are built and screened together
_BRANCHES = (2, 1, 0)  # partial repairs that are built on, after so many earlier edits
_WORTH_BUILDING_ON = 0.15  # of the failing boards
_TELLING = 0.4
_USUAL_COST = 1.6
_MOST_VERIFIED = 8
_MOST_SECONDS = 45  # only a cap, for a solver or a machine that is very slow
_MOST_BYTES_IN_A_WAVE, _MOST_BYTES_BUILT = 4 * 2**20, 24 * 2**20
_FAILING_BOARDS, _SCREENING_BOARDS = 24, 120


@dataclass(frozen=True)
class EditedSource:
    """The source after some edits, and the boards that it is known to fail on."""

    source: str
    edits: int
    wrong: Sequence[Board]
    gain: float = 0
    change: tuple[str, str] = ("", "")  # the last edit's line, before and after
    line: int = 0


class Repaired(Exception):
    """Ends the search with a source that has passed so many boards."""

    def __init__(self, source: str, boards: int) -> None:
        self.source, self.boards = source, boards


def find_repair(
    evidence: Evidence, failures: list[Failure], workspace: Workspace, edits: int, lanes: int
) -> tuple[Failure, Remark | None]:
    """Try so many edits. Return the first failure with any repair or lead, and why it has none."""
    failure, snapshot = failures[0], evidence.loaded.solver.snapshot
    tree = tree_of(snapshot)
    assert snapshot and tree
    with suppress(OSError):  # the counterexample stands without a repair
        search = RepairSearch(evidence, failures, workspace, lanes)
        if found := search.run(tree, edits):
            return patches.with_repair(failure, snapshot, found.source, found.boards), None
        if nearest := search.nearest:
            failure = patches.with_lead(failure, nearest.line, *nearest.change)
        if search.screening.is_stopped:
            return failure, Remark("copies-stopped")
        if search.screening.built:
            return failure, Remark("no-repair", search.screening.built)
    return failure, Remark("no-search")


class RepairSearch:
    def __init__(
        self, evidence: Evidence, failures: list[Failure], workspace: Workspace, lanes: int
    ) -> None:
        self._evidence = evidence
        self._failures = failures
        self._workspace = workspace
        self._lanes = lanes
        answered = evidence.sweeps[0].answered
        wrong = _varied([each for each in answered if each[1] != each[2]])
        shown = [text.parse(failure.board) for failure in failures]
        found = [finding.board for finding in evidence.findings]
        self._failing = list(dict.fromkeys([*shown, *wrong, *found]))
        passing = [board for board, got, right in answered if got == right]
        self._passing = _spread(passing, _SCREENING_BOARDS)
        builders = [evidence.loaded.variant_builder(failures[0].mode) for _ in range(lanes)]
        self._deadline = monotonic() + _MOST_SECONDS
        odds = min(1, len(passing) / max(1, len(answered) - len(passing)))
        self.screening = Screening(builders, [*self._failing, *self._passing], odds, self._deadline)
        self._suspects = {
            line for f in failures for line in (f.line, f.divergence and f.divergence.line) if line
        }
        self._helpful: set[tuple[str, str]] = set()  # changes that have mended some boards
        self._verified = 0
        self.nearest: EditedSource | None = None  # the one edit that mended most, short of a repair

    def run(self, whole: Tree, budget: int) -> Repaired | None:
        """Try up to `budget` edits, and return the first repair that is verified."""
        tree = focus.without_unused(whole, self._evidence.loaded.solver)
        self._restored = partial(focus.restore_unused, whole, tree)
        self._grammar = tree.grammar
        self._own = tree.own_lines or focus.likely_lines(tree, self._suspects)
        self._largest_wave = max(2, min(_LARGEST_WAVE, _MOST_BYTES_IN_A_WAVE // len(tree.source)))
        budget = min(budget, max(_FIRST_WAVE, _MOST_BYTES_BUILT // len(tree.source)))
        if tree.grammar == "cpp":  # an edit takes twice as long to build and try as in the others
            budget //= 2
        try:
            if not self.screening.measure(tree.source.decode(), self._passing):
                return None
            start = EditedSource(tree.source.decode(), 0, self._failing)
            if self._failures[0].debug_lines:
                start = self._without_prints(tree, start)
            self._extend(start, budget)
        except Repaired as found:
            return found
        finally:
            self.screening.stop()
        return None

    def _without_prints(self, tree: Tree, start: EditedSource) -> EditedSource:
        source = edit.apply_edits(
            tree, locate.find_debug_prints(self._evidence.loaded, tree, start.wrong[0])
        )
        (screened,) = self.screening.screen([source], start.wrong)
        wrong = start.wrong
        if screened:
            wrong = screened.wrong or self._verify(source, screened, is_usual=True)
        return EditedSource(source, 1, wrong)

    def _extend(self, version: EditedSource, budget: int) -> None:
        """Try edits of this version, and then build on the best partial repairs among them."""
        found = candidates(Tree(version.source, self._grammar, self._own), self._suspects)
        found.sort(key=lambda each: (each.old.strip(), each.new.strip()) not in self._helpful)
        partial_repairs: list[EditedSource] = []
        tried = 0
        for wave in _waves(found[:budget], self._largest_wave) if version.wrong else []:
            if self._is_spent():
                return
            partial_repairs += self._try(wave, version)
            tried += len(wave)
            if partial_repairs and _BRANCHES[version.edits] and tried >= budget / 3:
                break
        self._helpful |= {each.change for each in partial_repairs}
        best: dict[frozenset[Board], EditedSource] = {}  # one for each set of boards that is left
        for each in sorted(partial_repairs, key=lambda each: -each.gain):
            best.setdefault(frozenset(each.wrong), each)
        if not version.edits:
            self.nearest = next((each for each in best.values() if each.gain >= _TELLING), None)
        for each in list(best.values())[: _BRANCHES[version.edits]]:
            self._extend(each, budget // 2 if version.edits else budget // 3)

    def _is_spent(self) -> bool:
        return monotonic() > self._deadline or self._verified >= _MOST_VERIFIED

    def _try(self, wave: list[Candidate], version: EditedSource) -> Iterator[EditedSource]:
        """The partial repairs in a wave. The smallest edit of the most ordinary kind goes first."""
        results = self.screening.screen([each.source for each in wave], version.wrong)
        hopeful = [(each, result) for each, result in zip(wave, results, strict=True) if result]
        for candidate, result in sorted(hopeful, key=lambda each: each[0].preference):
            wrong = result.wrong
            if not wrong and not self._is_spent():
                wrong = self._verify_candidate(candidate, result, version)
            if wrong and result.gain >= _WORTH_BUILDING_ON:
                change = candidate.old.strip(), candidate.new.strip()
                gain = result.gain - candidate.edit.cost / 20
                line = candidate.tree.line_at(candidate.edit.start)
                yield EditedSource(candidate.source, version.edits + 1, wrong, gain, change, line)

    def _verify_candidate(
        self, each: Candidate, result: EditScore, version: EditedSource
    ) -> list[Board]:
        """A number that may as well be as large as the board is a limit, and is made so large.

        Ten passes in place of nine are enough for all boards but a few that are hard to find.
        """
        if each.numbers and each.numbers[0] < each.numbers[1] < CONTEST_CELLS:
            generous = replace(each, edit=replace(each.edit, new=str(CONTEST_CELLS)))
            (screened,) = self.screening.screen([generous.source], version.wrong)
            if screened and not screened.wrong:
                each, result = generous, screened
        is_usual = each.edit.cost <= _USUAL_COST and not version.edits
        return self._verify(each.source, result, is_usual, is_a_number=bool(each.numbers))

    def _verify(
        self, source: str, result: EditScore, is_usual: bool, is_a_number: bool = False
    ) -> list[Board]:
        """Raise Repaired if the source passes, or else return a board that refutes it."""
        answer = partial(self.screening.answer, result.variant)
        if wrong := [
            board for board in self._failing if self.screening.fails(result.variant, board)
        ]:
            return wrong
        self._verified += 1
        source = self._restored(source)
        attacks = verify.ATTACKS_ON_A_NUMBER if is_a_number else verify.ATTACKS
        count = verify.NEW_BOARDS if is_usual else verify.NEW_BOARDS_IF_UNUSUAL
        try:
            verify.attack(answer, self._failing, self._evidence.plan, attacks)
            boards = verify.recheck(
                source,
                self._evidence,
                self._failures[0].mode,
                self._failing,
                count,
                self._workspace,
                self._lanes,
            )
        except Refuted as refuted:
            if refuted.board is None:
                return []
            self._failing.insert(0, refuted.board)
            self.screening.add(refuted.board)
            return [refuted.board]
        raise Repaired(source, boards)


def _varied(wrong: list[AnsweredBoard]) -> list[Board]:
    """Choose simple failing boards with each kind of error, as each may be another fault's."""
    kinds: dict[tuple[bool, bool], list[Board]] = {}
    for board, got, right in sorted(wrong[:200], key=lambda each: len(each[0].starts)):
        takes_a_snake = any(roll.rests < roll.lands for roll in reference.route(board))
        kinds.setdefault((got > right, takes_a_snake), []).append(board)
    turns = zip_longest(*(_spread(boards, _FAILING_BOARDS) for boards in kinds.values()))
    return [board for turn in turns for board in turn if board][:_FAILING_BOARDS]


def _spread(boards: list[Board], count: int) -> list[Board]:
    return boards[:: 1 + len(boards) // count]


def _waves(found: list[Candidate], largest: int) -> Iterator[list[Candidate]]:
    at, size = 0, min(_FIRST_WAVE, largest)
    while at < len(found):
        yield found[at : at + size]
        at, size = at + size, min(2 * size, largest)
