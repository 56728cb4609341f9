import pytest

from generators import Board, families, reference, text
from impls import python_bfs


def test_the_known_answers(data):
    paths = list((data / "boards").glob("*.in"))
    assert len(paths) == 13
    for path in paths:
        assert reference.answer(text.read(path)) == int(path.with_suffix(".out").read_text())


def test_a_board_that_needs_hundreds_of_long_snakes(data):
    assert reference.answer(text.read(data / "misjudged/needs_300_snakes.in")) == 303


def test_one_jump_a_roll():
    assert reference.answer(Board.from_jumps({2: 50, 50: 100})) == 9  # chained, it would be 1


def test_a_route_is_legal_and_as_long_as_the_answer():
    batch = families.generate("mix", 150, rules="open")
    for board, answer in zip(batch, reference.answers(batch), strict=True):
        cell, rolls = 1, reference.route(board)
        for face, lands, rests in rolls:
            assert 1 <= face <= 6
            assert (lands, rests) == (cell + face, board.jumps.get(lands, lands))
            cell = rests
        assert (len(rolls), cell) == ((answer, 100) if answer > 0 else (0, 1))


@pytest.mark.parametrize("family", ["local", "uniform", "tangled"])
@pytest.mark.parametrize("cells", [100, 401, 6000])
def test_boards_that_sweeps_alone_would_not_settle(family, cells):
    batch = families.generate(family, 21, cells=cells, rules="open")
    assert reference.answers(batch).tolist() == [python_bfs.solve(board) for board in batch]
