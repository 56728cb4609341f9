"""The open rules, which every board obeys. `contest` adds the stricter ones."""

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.int32]
Numbers = NDArray[np.int64]

FACES = 6
CONTEST_CELLS = 100
MOST_CELLS = 10**8


class BoardError(ValueError):
    """A board, its text or a request for boards is not valid."""

    def __init__(self, message: str, jump: int | None = None) -> None:
        super().__init__(message)
        self.jump = jump  # the position of the jump at fault, so that a reader can name its line


def check_size(cells: int) -> None:
    if not 2 <= cells <= MOST_CELLS:
        raise BoardError(f"a board has 2 to {MOST_CELLS:,} cells, not {cells:,}")


def check_jumps(cells: int, starts: Numbers, ends: Numbers) -> None:
    """Raise a BoardError for the first jump that breaks a rule."""
    off_board = f"is off the board, whose cells are 1 to {cells}"
    rules = [
        ((starts < 1) | (starts > cells), f"has a start that {off_board}"),
        ((ends < 1) | (ends > cells), f"has an end that {off_board}"),
        (starts == 1, "starts on cell 1, where no jump may start"),
        (starts == cells, "starts on the goal, where no jump may start"),
        (starts == ends, "ends where it starts"),
        (repeats(starts), "starts on the same cell as an earlier jump"),
    ]
    broken = [(int(at_fault.argmax()), cause) for at_fault, cause in rules if at_fault.any()]
    if broken:
        jump, cause = min(broken, key=lambda found: found[0])
        raise BoardError(f"jump {starts[jump]} -> {ends[jump]} {cause}", jump)


def repeats(values: Numbers | Cells) -> NDArray[np.bool_]:
    """Mark each value that also stands earlier."""
    repeated = np.ones(len(values), dtype=np.bool_)
    repeated[np.unique(values, return_index=True)[1]] = False
    return repeated
