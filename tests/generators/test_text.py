import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generators import Board, BoardError, families, text

CLEAN = "3 2\n5 58\n44 91\n21 30\n62 40\n97 12\n"
BOARD = Board.from_jumps({5: 58, 44: 91, 21: 30, 62: 40, 97: 12})
CAUSES = {
    "empty": "empty",
    "fraction": "line 4: '30.5' is not a whole number",
    "half_a_jump": "line 6: .* 97, with no end",
    "huge_board": "line 1: a board has 2 to 100,000,000 cells",
    "huge_count": "line 1: .* room for only 98",
    "jump_from_start": "line 4: .* starts on cell 1",
    "ladder_goes_down": "line 4: ladder 30 -> 21 goes down",
    "letter_for_digit": "line 4: '3O' is not a whole number",
    "negative": "line 6: .* off the board",
    "off_the_board": "line 3: .* off the board",
    "overflowing_cell": "line 3: jump 44 -> 4294967387 .* off the board",
    "snake_goes_up": "line 6: snake 12 -> 97 goes up",
    "too_few_lines": "line 5: ends after 4 jumps",
    "too_many_lines": "line 7: more numbers follow",
    "two_jumps_one_start": "line 4: .* same cell",
}


def test_every_way_of_saving_a_board_reads_the_same(data):
    assert [text.read(path) for path in (data / "typed/same").iterdir()] == [BOARD] * 16


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        ("예제 입력 1\n" + CLEAN).encode("cp949"),
        "16928번: 뱀과 사다리 게임\nN,M\n" + CLEAN,
        f"```text\n{CLEAN}```\n",
        '"' + CLEAN.replace(" ", '","').replace("\n", '",\n"') + '"',
        CLEAN.replace("\n", ".0\n"),
        CLEAN.replace("5 58", "\u200b05\u300058 // ladder") + "\x1a",
    ],
)
def test_other_ordinary_forms(typed):
    assert text.parse(typed) == BOARD


@pytest.mark.parametrize("name", CAUSES)
def test_a_broken_file_is_refused_with_its_line_and_cause(data, name):
    with pytest.raises(BoardError, match=f"{name}.txt.*{CAUSES[name]}"):
        text.read(data / "typed/refused" / f"{name}.txt")


@pytest.mark.parametrize(
    ("old", "new"),
    [("58", "5\u00b2"), ("58", "58.000"), ("58", "5_8"), ("3 2", "3 2O"), ("3 2", "O 2")],
)
def test_a_doubtful_number_is_not_guessed(old, new):
    with pytest.raises(BoardError, match="not a whole number"):
        text.parse(CLEAN.replace(old, new))


def test_a_header_with_nothing_after_it():
    with pytest.raises(BoardError, match="line 1: ends after 0 jumps"):
        text.parse("3 2")


def test_a_skipped_title_is_noted():
    notes = []
    text.parse("Sample Input 1\n" + CLEAN, name="a.txt", note=notes.append)
    assert notes == ["a.txt: skipped the title 'Sample Input 1'"]


def test_the_writer_is_exact():
    assert text.write(BOARD) == CLEAN
    assert text.write(Board.from_jumps({9: 2, 3: 7}, 12)) == "1 1 12\n3 7\n9 2\n"


@pytest.mark.parametrize(
    ("gap", "encoding"), [(" ", "ascii"), ("\u3000", "utf-8"), (",", "utf-16")]
)
def test_a_board_of_several_blocks_makes_the_round_trip(gap, encoding):
    (board,) = families.generate("uniform", cells=700_000)
    saved = text.write(board).replace(" ", gap).encode(encoding)
    assert text.parse(text.stream_text(io.BytesIO(saved), "large")) == board


@given(
    st.binary()
    | st.text("0123456789 \n\r\t,-.#e\u3000\0").map(str.encode)
    | st.tuples(st.integers(0, len(CLEAN)), st.text(max_size=3)).map(
        lambda edit: (CLEAN[: edit[0]] + edit[1] + CLEAN[edit[0] + 1 :]).encode(errors="replace")
    )
)
def test_any_bytes_give_a_board_or_our_own_error(data):
    with suppress(BoardError):
        board = text.parse(data)
        assert text.parse(text.write(board)) == board


class Endless(io.RawIOBase):
    def __init__(self, pattern):
        self.pattern, self.given = pattern, 0

    def read(self, size):
        self.given += size
        return self.pattern * (size // len(self.pattern))


@pytest.mark.parametrize("pattern", [b"\0", b"y\n", b"9", b"99 1    ", b"\xfe", b"1\n"])
def test_endless_nonsense_is_refused_after_one_block(pattern):
    stream = Endless(pattern)
    with pytest.raises(BoardError):
        text.stream_text(stream, "stdin")
    assert stream.given <= 2**21


def test_endless_blank_lines_are_refused_at_the_cap(monkeypatch):
    monkeypatch.setattr(text, "MOST_BYTES", 2**22)
    with pytest.raises(BoardError, match="over 4 MB"):
        text.stream_text(Endless(b"\n"), "stdin")


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(text.MOST_BYTES + 1)
    with pytest.raises(BoardError, match="over 512 MB"):
        text.read(tmp_path / "huge")
