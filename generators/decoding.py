"""Bytes to text, for files that people saved with whatever editor they had."""

from charset_normalizer import from_bytes


def decode(data: bytes) -> str:
    """The text, with LF at the end of every line. Binary data gives one NUL character."""
    found = from_bytes(data).best()
    return unix_lines("\0" if found is None else str(found))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
