import pytest

from generators.decoding import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    ["距離 = 1\n", "const🐍🪜x=🐍🪜1\n", "import┌──┬──┐│└┘sys\n", "#!@$%^&*(){}[]<<>>?? é\n", ""],
)
def test_unicode_is_read_as_it_was_written_however_much_it_looks_like_noise(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize("name", ["cp949", "gbk", "shift_jis", "cp1251"])
def test_utf_8_that_names_another_encoding_is_still_utf_8(name):
    text = f'open("x", encoding="{name}")\nassert len("é") == 1\n'
    assert decode(text.encode()) == text


def test_a_byte_order_mark_goes_even_if_the_rest_is_not_utf_8():
    assert decode(b"\xef\xbb\xbf2 1\n# caf\xe9\n").startswith("2 1\n")
