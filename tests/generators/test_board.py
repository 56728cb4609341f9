import pickle

import numpy as np
import pytest

from generators import Batch, Board, BoardError, contest

BOARDS = [Board.from_jumps(jumps) for jumps in ({62: 40, 5: 58}, {}, {2: 100})]


def test_a_board_keeps_its_order_and_gives_plain_ints():
    board = BOARDS[0]
    assert (board.starts.tolist(), board.ends.tolist()) == ([62, 5], [40, 58])
    assert (board.ladders, board.snakes) == ([(5, 58)], [(62, 40)])
    assert {type(cell) for jump in board.jumps.items() for cell in jump} == {int}
    assert board.starts.dtype == np.int32
    assert board.starts.flags.c_contiguous


@pytest.mark.parametrize(
    "board", [BOARDS[0], Batch.from_boards(BOARDS)[0], pickle.loads(pickle.dumps(BOARDS[0]))]
)
def test_a_board_cannot_be_changed(board):
    board.jumps.clear()
    with pytest.raises(ValueError, match="read-only"):
        board.starts[0] = 3
    with pytest.raises(ValueError, match="WRITEABLE"):
        board.ends.setflags(write=True)
    with pytest.raises(AttributeError):
        board.cells = 5
    assert board == BOARDS[0]


@pytest.mark.parametrize(
    ("jumps", "cells", "cause"),
    [
        ({}, 1, "2 to 100,000,000 cells"),
        ({}, 10**8 + 1, "2 to 100,000,000 cells"),
        ({}, 100.0, "not a whole number"),
        ({1: 5}, 100, "cell 1"),
        ({100: 5}, 100, "the goal"),
        ({5: 5}, 100, "where it starts"),
        ({5: 0}, 100, "off the board"),
        ({5: 2**32 + 9}, 100, "off the board"),
        ({5: 2**70}, 100, "too large"),
        ({5: 7.5}, 100, "not a whole number"),
        ({"5": 7}, 100, "not a whole number"),
    ],
)
def test_an_invalid_board_is_refused(jumps, cells, cause):
    with pytest.raises(BoardError, match=cause):
        Board.from_jumps(jumps, cells)


def test_a_batch_holds_its_boards_end_to_end():
    batch = Batch.from_boards(BOARDS)
    assert (batch.offsets.tolist(), batch.offsets.dtype) == ([0, 2, 2, 3], np.int64)
    assert list(batch) == list(pickle.loads(pickle.dumps(batch))) == BOARDS
    assert (len(batch), batch[-1], list(batch[1:])) == (3, BOARDS[2], BOARDS[1:])
    with pytest.raises(BoardError, match="one size"):
        Batch.from_boards([BOARDS[0], Board.from_jumps({}, 50)])


@pytest.mark.parametrize(
    ("jumps", "rule"),
    [
        ({5: 58}, "1 to 15 snakes"),
        ({**{cell: cell + 40 for cell in range(2, 18)}, 90: 80}, "1 to 15 ladders"),
        ({5: 100, 62: 40}, "one ends on 100"),
        ({5: 58, 58: 40}, "share cell 58"),
        ({5: 40, 62: 40}, "share cell 40"),
        ({2: 3, **{cell: cell - 30 for cell in range(50, 56)}}, "reachable"),
    ],
)
def test_the_broken_contest_rule_is_named(jumps, rule):
    assert rule in contest.broken_rule(Board.from_jumps(jumps))
