"""From a finding to a failure that can be shown: confirm it, shrink it, name its cause."""

from collections.abc import Sequence
from dataclasses import replace

from bench.check.diagnose import known_mistake
from bench.check.finding import Finding, fault_on, first_fault
from bench.check.shrink import shrink
from bench.results.schema import Failure, Recurs
from bench.runners.interface import OVER_A_LIMIT, Fault, Runner
from generators import Batch, Board, reference, text
from generators.rules import CONTEST_CELLS, Numbers

SHRINK_SECONDS = 10
_REPEATS = 4
# Shrinking heads for a board that only just passes a limit, which might not fail again. So its
# candidates must pass the limit by this much.
_MARGIN = 1.5


def investigate(
    finding: Finding, runner: Runner, answered: Sequence[tuple[Batch, Numbers]] = ()
) -> Failure:
    """`answered` holds the solver's answers so far. A fault over a limit is already confirmed."""
    board, fault, minimal, mistake = finding.board, finding.fault, False, None
    recurs = _recurs(finding, runner)
    if recurs == "always":
        board, fault, minimal, probes = _shrunk(finding, runner)
        if fault.verdict == "wrong" and isinstance(fault.got, int):
            earlier = [pair for b, got in answered for pair in zip(b, got.tolist(), strict=False)]
            mistake = known_mistake([*probes, *earlier]) if earlier else None

    detail = fault.detail
    if (
        finding.mode == "program"
        and "sanitized" in runner.modes
        and fault.verdict not in OVER_A_LIMIT
    ):
        cause = fault_on(board, runner, "sanitized")
        detail += f"\nundefined behaviour at {cause.detail}" if cause else ""
    if "call" in runner.modes and board.cells > CONTEST_CELLS:
        detail += "\nIf it is meant for 100 cells only, say so in its file: MAX_CELLS = 100"
    return Failure(
        verdict=fault.verdict,
        board=text.write(board),
        expected=reference.answer(board),
        got=fault.got,
        mistake=mistake[0] if mistake else None,
        lesson=mistake[1] if mistake else "",
        detail=detail.strip("\n"),
        mode=finding.mode,
        found_on=finding.chunk.label(finding.fault.at),
        shrunk_from=len(finding.board.starts),
        minimal=minimal,
        recurs=recurs,
    )


def _recurs(finding: Finding, runner: Runner) -> Recurs:
    repeats = 1 if finding.fault.verdict in OVER_A_LIMIT else _REPEATS
    if finding.fault.verdict in OVER_A_LIMIT and finding.fault.at == 0:
        return "always"  # confirming it was just this
    runner.stop()
    alone = [fault_on(finding.board, runner, finding.mode) for _ in range(repeats)]
    if all(_alike(fault, finding.fault) for fault in alone):
        return "always"
    if alone[0] is not None:
        return "sometimes"

    # Right in a fresh process: does it go wrong in the same way after the same earlier boards?
    expected = reference.answers(finding.batch)
    replays = []
    for _ in range(3):
        runner.stop()
        replays.append(first_fault(runner.answer(finding.batch, finding.mode), expected))
    first = replays[0]
    steady = (
        first and first.at and all(f and _alike(f, first) and f.at == first.at for f in replays)
    )
    return "after-other-boards" if steady else "sometimes"


def _shrunk(finding: Finding, runner: Runner) -> tuple[Board, Fault, bool, list[tuple[Board, int]]]:
    """The small board, its fault, whether it is minimal, and the answers seen on the way."""
    over_a_limit = finding.fault.verdict in OVER_A_LIMIT
    prober = runner.twin(runner.limits.widened(_MARGIN)) if over_a_limit else runner
    probes: list[tuple[Board, int]] = []

    def still_fails(board: Board) -> bool:
        fault = fault_on(board, prober, finding.mode)
        got = fault.got if fault else reference.answer(board)
        if board.cells <= CONTEST_CELLS:  # anything but an integer matches no known mistake
            probes.append((board, got if isinstance(got, int) else -2))
        return fault is not None and fault.verdict == finding.fault.verdict

    board, minimal = shrink(finding.board, still_fails, SHRINK_SECONDS)
    prober.stop()
    if len(board.starts) == len(finding.board.starts):
        return board, finding.fault, minimal, probes
    runner.stop()
    fault = fault_on(board, runner, finding.mode)  # as the replay will meet it: in a fresh process
    if fault is None or fault.verdict != finding.fault.verdict:
        return finding.board, finding.fault, False, probes
    return board, replace(fault, at=0), minimal, probes


def _alike(fault: Fault | None, other: Fault) -> bool:
    if fault is None:
        return False
    if other.verdict in OVER_A_LIMIT:
        return fault.verdict in OVER_A_LIMIT  # a runaway meets whichever limit comes first
    # Text may differ from run to run by an address or a time, and is wrong all the same.
    return fault.verdict == other.verdict and (fault.got == other.got or isinstance(other.got, str))
