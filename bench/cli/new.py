"""`ladderbench new`."""

import shlex
from pathlib import Path

import click

from bench.cli import output
from bench.errors import InputError

_TEMPLATE = '''\
"""Breadth-first search over sets of cells."""

from generators import Board

# Optional: MAX_CELLS = 100 if larger boards are not for this solver.
# Optional: def solve_batch(batch), which returns one answer for each board.


def solve(board: Board) -> int:
    """The fewest rolls from cell 1 to cell `board.cells`, or -1 if there is no way."""
    goal = board.cells
    jumps = board.jumps  # {start: end}; board.starts and board.ends are the same as numpy arrays
    level, seen, rolls = {1}, {1}, 0
    while level:
        if goal in level:
            return rolls
        landings = {cell + face for cell in level for face in range(1, 7)}
        level = {jumps.get(cell, cell) for cell in landings if cell <= goal} - seen
        seen |= level
        rolls += 1
    return -1
'''


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Write NAME.py, a working solver to start from."""
    from bench.results import files

    path = Path(name if name.endswith(".py") else f"{name}.py")
    if not path.stem.strip() or "." in path.stem:
        raise InputError(f"{name!r} will not do as the name of a Python solver. Try one like mine.")
    if path.stem in ("bench", "generators", "impls"):
        raise InputError(f"{path} would hide ladderbench's own {path.stem}. Choose another name.")
    try:
        files.create(path.parent, [path.name], _TEMPLATE.encode())
    except FileExistsError:
        raise InputError(f"{path} already exists, and is left as it is") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    word = shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))
    output.note(f"Wrote {path}. Edit it, then: ladderbench run {word}")
