"""What each line of a solver costs, on some boards of each size."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from bench.diagnose.line_counts import Counts, LineCounter
from bench.results.schema import Growth, Line, Profile
from bench.runners.interface import Fault, unavailable
from generators import Board
from generators.rules import FACES

_SECONDS = 2.5  # only a cap: the number of boards is the budget
_SECONDS_FOR_ONE = 30
_NOTICEABLE = 0.05  # of the busiest line's count


@dataclass(frozen=True)
class LineProfile:
    lines: list[Line]  # on the largest boards
    profile: Profile


def profile_lines(
    counting: LineCounter, boards: Mapping[int, Iterable[Board]], clock: Callable[[], float]
) -> LineProfile:
    """`boards` are by their size. Raises CannotRun if a size has none that can be counted."""
    lines, counted = {}, []
    for cells in sorted(boards):
        counted = _count(counting, boards[cells], _SECONDS / len(boards), clock)
        lines[cells] = counting.lines([counts for _, counts in counted])
    facts = Profile(
        cells=max(lines),
        boards=len(counted),
        plain_steps=fmean(plain_steps(board) for board, _ in counted),
        growth=_fastest_growing(lines),
    )
    return LineProfile(lines[max(lines)], facts)


def plain_steps(board: Board) -> int:
    """The rolls that a breadth-first search looks at before it takes the goal from its queue."""
    jumps, queue, seen, steps = board.jumps, [1], {1}, 0
    for cell in queue:
        if cell == board.cells:
            break
        for lands in range(cell + 1, min(cell + FACES, board.cells) + 1):
            steps += 1
            if (rests := jumps.get(lands, lands)) not in seen:
                seen.add(rests)
                queue.append(rests)
    return steps


def _count(
    counting: LineCounter, boards: Iterable[Board], seconds: float, clock: Callable[[], float]
) -> list[tuple[Board, Counts]]:
    counted: list[tuple[Board, Counts]] = []
    ends = clock() + seconds
    for board in boards:
        if isinstance(counts := counting.count(board, _SECONDS_FOR_ONE), Fault):
            if not counted:
                what = f"its counting copy fails on a board of {board.cells:,} cells"
                raise unavailable(f"{what} ({counts.cause or counts.verdict})")
            break
        counted.append((board, counts))
        if clock() > ends:
            break
    return counted


def _fastest_growing(lines: Mapping[int, Sequence[Line]]) -> Growth | None:
    smallest, largest = min(lines), max(lines)
    before = {(line.file, line.line): line.hits for line in lines[smallest]}
    busiest = max((line.hits for line in lines[largest]), default=0)
    grown = [
        Growth(line=line, cells_before=smallest, hits_before=before[line.file, line.line])
        for line in lines[largest]
        if smallest < largest and (line.file, line.line) in before
        if line.hits >= _NOTICEABLE * busiest
    ]
    return max(grown, key=lambda each: each.line.hits / each.hits_before, default=None)
