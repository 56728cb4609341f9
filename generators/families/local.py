"""As many jumps as uniform, but at most 20 cells long, so the search is deep."""

import numpy as np

from generators.board import Batch
from generators.scatter import scatter

TURNS = 1


def boards(key: np.uint64, cells: int, indices: range) -> Batch:
    return scatter(key, cells, indices, longest=20)
