"""Bytes to text, for files that people saved with whatever editor they had."""

import codecs
from contextlib import suppress

_MARKS = [  # UTF-32 first: its little-endian mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


def decode(data: bytes, *, whole: bool = True) -> str:
    """Read UTF-8, UTF-16, UTF-32, CP949 or else Latin-1. Every line ends in LF.

    Data that is not `whole` may stop in the middle of a character.
    """
    return _characters(data, whole).replace("\r\n", "\n").replace("\r", "\n")


def _characters(data: bytes, whole: bool) -> str:
    encodings = [encoding for mark, encoding in _MARKS if data.startswith(mark)]
    head = data[:256]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if abs(even - odd) > len(head) // 4:  # UTF-16 without a mark: ASCII has a zero on one side
        encodings.append("utf-16-be" if even > odd else "utf-16-le")
    for encoding in *encodings, "utf-8-sig", "cp949":
        with suppress(UnicodeError):
            return codecs.getincrementaldecoder(encoding)().decode(data, whole)
    return data.decode("latin-1")
