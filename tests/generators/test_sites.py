"""Other sites' boards, and boards among other text."""

import io
from contextlib import suppress
from math import isqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.boards.plan import Plan
from generators import Board, BoardError, reference, sites, text
from generators.sites import contacts, recipes

BOARD = "1 1\n9 88\n70 41\n"


def answers(content, site=None):
    return [reference.answer(board) for board in sites.parse(content, "text", site, None)[1]]


def boards_of(site):
    return [board for chunk in Plan(site=site).generated("program") for board in chunk.load()[0]]


@pytest.mark.parametrize(
    ("site", "answer"),
    [("leetcode", 2), ("hackerrank", 4), ("interviewbit", 4), ("geeksforgeeks", 3)],
)
def test_a_sites_form_is_recognised(data, site, answer):
    found, (board,) = sites.parse(
        text.file_text(data / f"misjudged/sites/{site}.txt"), "", None, None
    )
    assert (found.name, reference.answer(board)) == (site, answer)


@pytest.mark.parametrize("site", sites.SITES.values(), ids=sites.SITES)
def test_a_sites_boards_obey_its_rules_and_make_the_round_trip(site):
    boards = boards_of(site.name)
    assert [site.broken_rule(board) for board in boards] == [None] * site.boards
    assert site.read(site.write(boards)) == boards


def test_leetcodes_boards_aim_at_its_faults():
    boards = boards_of("leetcode")
    assert {isqrt(board.cells) for board in boards} == set(range(2, 21))
    found = [reference.answer(board) for board in boards]
    assert (-1 in found, max(found) > 60) == (True, True)
    jumps = [
        (board.jumps, start, end, board.cells)
        for board in boards
        for start, end in board.jumps.items()
    ]
    assert any(all_jumps.get(end) == start for all_jumps, start, end, _ in jumps)
    assert {1, 400} <= {end for _, _, end, cells in jumps if cells == 400}


def test_leetcodes_zigzag_begins_at_the_bottom_left():
    assert sites.SITES["leetcode"].read("[[-1,4,-1],[6,-1,2],[-1,9,-1]]") == [
        Board.from_jumps({2: 9, 4: 2, 8: 4}, 9)  # a cell that names itself is a plain one
    ]


@pytest.mark.parametrize(
    "content",
    [
        f"/*\n{BOARD}*/",
        f'def main():\n    """For example:\n{BOARD}"""\nprint(solve(0))',
        "".join(f"// {line}\n" for line in BOARD.splitlines()) + "int main() {}",
        "".join(f" * {line}\n" for line in BOARD.splitlines()),
        f"{BOARD}4",
        f"input\n{BOARD}\noutput\n4\n",
        f"{BOARD}\nanswer: 4",
        BOARD.strip() + "  <- my code says 5",
    ],
)
def test_a_pasted_board_is_read_with_a_note(content):
    notes = []
    assert text.parse(content, note=notes.append) == Board.from_jumps({9: 88, 70: 41})
    assert "skipped" in notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{BOARD}80", "more numbers follow"),
        (f"{BOARD}\n80 70", "more numbers follow"),
        ("/*\n1 1\n9 88\n41 70\n*/", "line 4: snake 41 -> 70 goes up"),
        (f"{BOARD}\n{BOARD}\n1 1\n9 88", "line 10: ends after 1 jump"),
        ("[[-1,-1],[-1]]", "a grid is n x n"),
        ("A = [[9, 88]]\nB = [[41, 70]]", "snake 41 -> 70 goes up"),
        ("2\n1\n3 21\n1\n25 4\n2\n1\n9 20\n0\n0\n0\n", "--site"),
    ],
)
def test_what_is_broken_or_unclear_is_refused(content, cause):
    with pytest.raises(BoardError, match=cause):
        answers(content)


def test_a_text_with_two_readings_needs_its_site():
    content = "board = [[-1,-1],[-1,3]]\n/*\n1 1\n9 88\n70 41\n*/"
    with pytest.raises(BoardError, match="could be read as"):
        answers(content)
    assert (answers(content, "baekjoon"), answers(content, "leetcode")) == ([4], [1])


@given(st.text("0123456789 \n,-[]{}=ABN*/#ar", max_size=60), st.sampled_from([None, *sites.SITES]))
def test_any_text_gives_boards_or_our_own_error(content, site):
    with suppress(BoardError):
        assert sites.parse(content, "text", site, None)[1]


def test_the_statements_own_example_of_a_grid_is_read():
    pasted = "Input: n = 3, lad[] = [2, 8], sn[] = [7, 3]\nOutput: 2\n"
    for site in None, "geeksforgeeks":
        _, (board,) = sites.parse(pasted, "text", site, None)
        assert (board.cells, board.jumps) == (9, {2: 8, 7: 3})


@pytest.mark.parametrize("name", [name for name in sites.SITES if name != sites.BAEKJOON])
def test_a_long_text_in_a_sites_form_is_not_refused_by_its_beginning(name, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 2**15)
    site = sites.SITES[name]
    one = site.write(list(recipes.generate(site, 10, cells=site.usual_size, seed=0, start=0)))
    content = one * (1 + text._BLOCK // len(one))
    assert text.stream_text(io.BytesIO(content.encode()), "stdin", sites.could_begin) == content


def test_every_way_in_which_two_jumps_can_lie_is_a_shape():
    """On four points there are 12, on three 9 with distinct starts, and on two a cycle."""
    assert len(contacts.shapes(2, sharing=False)) == 12
    assert len(contacts.shapes(2, sharing=True)) == 12 + 9 + 1
