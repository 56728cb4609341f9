"""Compare a program's steps with the reference's distances.

A right program may hold too high a count for a while, and may give a count to a jump's start. So
only two things are faults: a count that is too low, and a best route that is never completed.
"""

from collections.abc import Sequence, Set
from contextlib import closing

from bench.boards.chunks import plain_boards
from bench.diagnose.steps import interpretation
from bench.diagnose.steps.interpretation import Interpretation, Step
from bench.diagnose.steps.places import COMPREHENSIONS
from bench.diagnose.steps.trace import NEVER, StepRecorder, Trace
from bench.results.schema import Divergence
from bench.runners.interface import LoadedSolver
from bench.submissions import syntax
from bench.submissions.syntax import Tree
from generators import Board

_MOST_CELLS = 400
_FEW_VALUES = 12  # an expression that takes no more is a face or a count, and no cell

Move = tuple[int, int, int]  # from a cell, to where it lands, and on to where it rests


def first_wrong_step(loaded: LoadedSolver, tree: Tree, board: Board, got: int) -> Divergence | None:
    """Find the first wrong step. None if the values cannot be recognised or show no fault."""
    if board.cells > _MOST_CELLS:
        return None
    plain = list(plain_boards(loaded.solver.site))
    # A fault in the jumps hardly shows on a board that has only one of each kind.
    bare = [Board.from_jumps(dict(b.ladders[:1] + b.snakes[:1]), b.cells) for b in plain[:4]]
    with closing(StepRecorder(loaded, tree)) as recorder:
        *others, trace = [recorder.run(each) for each in [*bare, *plain, board]]
    found = interpretation.interpret([*others, trace])
    if trace.got != got or not (steps := interpretation.steps(found, trace)):
        return None
    if got >= 0 and not 0 <= trace.expected < got and (low := _too_low(trace, steps, recorder)):
        return low
    if 0 < trace.expected < got or got <= 0:
        # The queue shows best where the search goes, since a table may also note a mere landing.
        moving = [each for each in found if not recorder.places[each.place].is_a_mark]
        queues = [each for each in moving if not recorder.places[each.place].is_a_store]
        for readings in queues, moving, found:
            if missing := _missing(
                trace, others, readings, {each.place for each in found}, recorder
            ):
                return missing
    at_the_goal = min((step.rolls for step in steps if step.cell == board.cells), default=None)
    if at_the_goal != trace.expected or got == at_the_goal or trace.answer_line is None:
        return None
    return Divergence(
        line=trace.answer_line, cell=board.cells, got=got, expected=trace.expected, kind="answer"
    )


def _too_low(trace: Trace, steps: Sequence[Step], recorder: StepRecorder) -> Divergence | None:
    """Find the first count that is too low, or the stay on a jump's start that led to it."""
    step = next((step for step in steps if step.rolls < trace.soonest(step.cell)), None)
    if step is None:
        return None
    for before in steps:
        stays = before.rolls == step.rolls - 1 < trace.rests.get(before.cell, NEVER)
        leads_there = any(step.cell in roll for roll in trace.rolls_from(before.cell))
        if before.time < step.time and before.cell in trace.jumps and stays and leads_there:
            return _of_a_step("stays", before, trace.rests.get(before.cell, -1), recorder)
    soonest = trace.soonest(step.cell)
    return _of_a_step("too-low", step, -1 if soonest == NEVER else soonest, recorder)


def _of_a_step(kind: str, step: Step, expected: int, recorder: StepRecorder) -> Divergence:
    line = syntax.line(recorder.places[step.place].node)
    return Divergence(line=line, cell=step.cell, got=step.rolls, expected=expected, kind=kind)


def _missing(
    trace: Trace,
    others: Sequence[Trace],
    found: Sequence[Interpretation],
    readable: Set[int],
    recorder: StepRecorder,
) -> Divergence | None:
    """Find a missing step of a best route, if all steps can be seen on the boards it passes."""
    right = [(t, interpretation.steps(found, t)) for t in others if t.got == t.expected]

    def is_all_seen(at_starts: bool, goal: bool) -> bool:
        gaps = ((t, _first_gap(t, steps, at_starts)) for t, steps in right)
        return all(not gap or (not goal and gap[0][2] == t.board.cells) for t, gap in gaps)

    # Some programs note only a jump's start, and follow it when they take it from the queue.
    at_starts = not (right and is_all_seen(False, False))
    steps = interpretation.steps(found, trace)
    if not (
        steps and is_all_seen(at_starts, False) and (gap := _first_gap(trace, steps, at_starts))
    ):
        return None
    origin, lands, rests = gap[0]
    rolls, first_cell = trace.rests[rests], min(each.first_cell for each in found)
    shows_the_goal = bool(right) and is_all_seen(at_starts, True)
    if rests == trace.board.cells and not (shows_the_goal or any(s.rolls > rolls for s in steps)):
        return None
    since = next((s.time for s in steps if s.cell == origin and s.rolls < rolls), 0)
    until = next((s.time for s in steps if s.time > since and s.rolls > rolls), NEVER)
    for number, events in trace.events.items():
        if number not in readable and not recorder.places[number].is_a_mark:
            is_near = (e for e in events if max(since, steps[0].time) < e.time < until)
            if any(rests - 1 + first_cell in event.values for event in is_near):
                return None  # it may well be taken at a place that could not be read
    shown = {lands - 1 + first_cell, rests - 1 + first_cell}
    refusing = _refusing_line(trace, others, steps, since, rests, shown, recorder)
    node = recorder.places[steps[-1].place].node
    loop = node if node.type in COMPREHENSIONS else syntax.enclosing(node, syntax.LOOPS)
    return Divergence(
        line=refusing or syntax.line(loop or node),
        cell=rests,
        got=min((step.rolls for step in steps if step.cell == rests), default=None),
        expected=rolls,
        kind="missing" if refusing else "unseen",
        origin=origin,
        lands=lands,
    )


def _first_gap(trace: Trace, steps: Sequence[Step], at_starts: bool) -> list[Move]:
    """The rolls of best routes that go on from as far as the program follows any of them."""
    useful: list[list[Move]] = []
    ahead = {trace.board.cells}
    for rolls in reversed(range(trace.expected)):
        level = (cell for cell, count in trace.rests.items() if count == rolls)
        useful.insert(0, [(c, *r) for c in level for r in trace.rolls_from(c) if r[1] in ahead])
        ahead = {cell for cell, _, _ in useful[0]}
    taken, reached = {(step.cell, step.rolls) for step in steps}, {1}
    for rolls, level_rolls in enumerate(useful, 1):
        possible = [roll for roll in level_rolls if roll[0] in reached]
        reached = {
            rests
            for _, lands, rests in possible
            if (rests, rolls) in taken or (at_starts and (lands, rolls) in taken)
        }
        if not reached:
            return possible
    return []


def _refusing_line(
    trace: Trace,
    others: Sequence[Trace],
    steps: Sequence[Step],
    since: int,
    cell: int,
    cells: set[int],
    recorder: StepRecorder,
) -> int | None:
    """The line of the last condition that looked at the cell, if any did.

    `cells` are the program's numbers for the cell, and for the start of the jump to it.
    """
    values: dict[int, set[int | None]] = {}
    for _, probe, value in (test for each in [trace, *others] for test in each.tests):
        values.setdefault(probe, set()).add(value)
    searching = {probe for time, probe, _ in trace.tests if time > steps[0].time}
    of_cells = {probe for probe in searching if len(values[probe]) > _FEW_VALUES}
    last, ended = 0, NEVER
    for time, probe, value in trace.tests:
        if time > since and probe in of_cells and value in cells:
            last, ended = recorder.line_of(probe), time
        elif probe in of_cells and recorder.line_of(probe) <= last:
            break
    following = next((step for step in steps if step.time > ended), None)
    is_a_later_roll = following and following.cell == cell
    return last if last and not is_a_later_roll else None
