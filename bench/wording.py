"""Words and numbers as people read them."""

import re
import unicodedata
from contextlib import suppress

_UNUSUAL = re.compile(r"[^\n -~]")
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}  # controls, direction marks, stray bytes, breaks


def printable(text: str) -> str:
    """Spell out every character that could steer a terminal. Line breaks stay."""

    def spell(match: re.Match[str]) -> str:
        hidden = unicodedata.category(match[0]) in _UNPRINTABLE
        return ascii(match[0])[1:-1] if hidden else match[0]

    with suppress(UnicodeError):  # in an ASCII locale, a file's name arrives as stray bytes
        text = text.encode(errors="surrogateescape").decode()
    return _UNUSUAL.sub(spell, text.expandtabs(4))


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def first_line(detail: str) -> str:
    """What went wrong, without the stack that follows."""
    return detail.partition("\n")[0].removesuffix(", at:")


def clipped(text: str, lines: int = 24, width: int = 300) -> str:
    """The head and tail of a long text."""
    kept = [line[:width] + "..." * (len(line) > width) for line in text.strip("\n").split("\n")]
    if len(kept) > lines + 1:
        kept[lines // 2 : -(lines // 2)] = [f"[{len(kept) - lines:,} more lines]"]
    return printable("\n".join(kept).rstrip())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    value = float(f"{value:.3g}")
    decimals = max(0, 2 - int(f"{value:e}".partition("e")[2]))
    return f"{value:,.{min(decimals, 7)}f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    units = [("s", 1.0), ("ms", 1e-3), ("us", 1e-6)]
    unit, size = next(((u, size) for u, size in units if seconds >= 0.9995 * size), ("ns", 1e-9))
    return f"{figure(seconds / size)} {unit}"


def megabytes(size: int | None) -> str:
    if size is None:
        return "-"
    amount = size / 2**20
    return "<0.1 MB" if amount < 0.1 else f"{amount:,.{int(amount < 10)}f} MB"
