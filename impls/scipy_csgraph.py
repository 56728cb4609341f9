"""A shortest path by scipy.sparse.csgraph, on a CSR graph with six edges a cell.

Node 0 is a source that leads to cell 1, and node c is cell c. A batch is one block-diagonal graph
whose source leads to cell 1 of every board.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from generators import Batch, Board

Nodes = NDArray[np.int32]

CELLS_AT_ONCE = 2**16  # a batch goes in parts whose graphs stay in the processor's cache
_ONE = np.ones(1)


def solve(board: Board) -> int:
    before = _predecessors(1, board.cells, board.starts, board.ends).data
    node, rolls = board.cells, 0
    while node > 1:
        node, rolls = before[node], rolls + 1
    return rolls if node == 1 else -1


def solve_batch(batch: Batch) -> NDArray[np.int64]:
    step = max(1, CELLS_AT_ONCE // batch.cells)
    return np.concatenate([_together(batch[at : at + step]) for at in range(0, len(batch), step)])


def _together(batch: Batch) -> NDArray[np.int64]:
    bases = np.arange(len(batch), dtype=np.int32) * batch.cells
    shift = np.repeat(bases, np.diff(batch.offsets))
    before = _predecessors(len(batch), batch.cells, batch.starts + shift, batch.ends + shift)
    before[0] = 0
    nodes = np.maximum(before[bases + batch.cells], 0)  # an unreached goal has a negative mark
    rolls = np.where(nodes > 0, 0, -1)
    while nodes.any():
        rolls += nodes > 0
        nodes = before[nodes]
    return rolls


def _predecessors(boards: int, cells: int, starts: Nodes, ends: Nodes) -> Nodes:
    """Each node's predecessor on a shortest path from the source."""
    size = boards * cells + 1
    end = np.arange(size + 6, dtype=np.int32)
    end[starts] = ends

    # The arrays are built directly: going through COO would add up two faces that share an end.
    targets = np.empty(boards + 6 * boards * cells, np.int32)
    targets[:boards] = end[1:size:cells]
    for face in range(1, 7):
        targets[boards + face - 1 :: 6] = end[1 + face : size + face]
    # A face that passes the goal repeats one that hits it.
    last_edges = targets[boards:].reshape(boards, 6 * cells)[:, -36:]
    np.minimum(last_edges, end[cells:size:cells, None], out=last_edges)
    rows = np.arange(boards - 6, len(targets) + 1, 6, dtype=np.int32)
    rows[0] = 0
    weights = np.ndarray(len(targets), np.float64, _ONE, 0, (0,))  # never read, so all are one item
    graph = csr_array((weights, targets, rows), shape=(size, size))
    return breadth_first_order(graph, 0, return_predecessors=True)[1]
