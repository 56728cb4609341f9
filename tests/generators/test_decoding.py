import pytest

from generators.decoding import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    ["距離 = 1\n", "const🐍🪜x=🐍🪜1\n", "import┌──┬──┐│└┘sys\n", "#!@$%^&*(){}[]<<>>?? é\n", ""],
)
def test_unicode_is_read_as_it_was_written_however_much_it_looks_like_noise(text, encoding):
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text
