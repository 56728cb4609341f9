"""Bytes to text, for files that people saved with whatever editor they had."""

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
    """Choose an encoding, preferring UTF-8. The threshold is off, as code looks like noise."""
    from charset_normalizer import from_bytes

    readings = from_bytes(data, threshold=inf)
    return max(readings, key=lambda each: "utf_8" in each.could_be_from_charset)
