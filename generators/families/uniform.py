"""Random jumps: 1 to 15 of each kind on 100 cells, 15% starts on large boards."""

import numpy as np

from generators.board import Batch
from generators.scatter import scatter

TURNS = 3


def boards(key: np.uint64, cells: int, indices: range) -> Batch:
    return scatter(key, cells, indices)
