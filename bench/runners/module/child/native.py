"""Call a compiled function through ctypes, in the same way as the built-in `cpp_bfs` is called."""

import ctypes
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from generators import Batch, Board


def load(path: Path) -> SimpleNamespace:
    """The library exports what the glue in `runners/program/drivers/` adds to the user's source."""
    library = ctypes.CDLL(str(path))
    one, each = library.ladderbench_one, library.ladderbench_each
    integer, pointer = ctypes.c_int, ctypes.c_void_p
    one.argtypes = [integer, integer, pointer, pointer]
    each.argtypes = [integer, pointer, pointer, pointer, ctypes.c_int64, pointer]
    each.restype = None

    def solve(board: Board) -> int:
        starts, ends = board.starts, board.ends
        if len(starts) < 10_000:  # copying this few jumps is quicker than asking for an address
            return int(one(board.cells, len(starts), starts.tobytes(), ends.tobytes()))
        return int(one(board.cells, len(starts), starts.ctypes.data, ends.ctypes.data))

    def solve_batch(batch: Batch) -> NDArray[np.int64]:
        answers = np.empty(len(batch), np.int64)
        arrays = (array.ctypes.data for array in (batch.starts, batch.ends, batch.offsets))
        each(batch.cells, *arrays, len(batch), answers.ctypes.data)
        return answers

    most = library.ladderbench_max_cells() or None
    return SimpleNamespace(solve=solve, solve_batch=solve_batch, MAX_CELLS=most)
