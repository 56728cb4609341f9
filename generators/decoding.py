"""Bytes to text, for files that people saved with whatever editor they had."""

from codecs import BOM_UTF8
from math import inf
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch


def decode(data: bytes) -> str:
    """The text, with LF at the end of every line."""
    return unix_lines(str(_best_reading(data)))


def encoding_of(data: bytes) -> str:
    return _best_reading(data).encoding


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _best_reading(data: bytes) -> "CharsetMatch":
    """Read valid UTF-8 as that, even if it names another encoding, and guess at anything else.

    The library's threshold is off, because code looks like noise beside prose.
    """
    from charset_normalizer import from_bytes

    text = data.removeprefix(BOM_UTF8)
    readings = from_bytes(text, threshold=inf, cp_isolation=["utf_8"])
    return (readings or from_bytes(text, threshold=inf))[0]
