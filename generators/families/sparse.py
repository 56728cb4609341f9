"""At most 30 jumps whatever the size, and exactly 30 from 7,000 cells up."""

import numpy as np

from generators.board import Batch
from generators.contest import MOST_OF_A_KIND
from generators.scatter import scatter

TURNS = 1


def boards(key: np.uint64, cells: int, indices: range) -> Batch:
    most = min(MOST_OF_A_KIND, 1 + cells // 50)
    return scatter(key, cells, indices, of_a_kind=(min(most, 1 + cells // 500), most))
