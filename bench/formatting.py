"""Words and numbers as people read them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

_UNUSUAL = re.compile(r"[^\n -~]")
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Cn", "Zl", "Zp"}  # controls, marks, stray bytes, breaks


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


def shorten(line: str, width: int) -> str:
    return line if len(line) <= width else f"{line[:width]}..."


def list_first(words: Sequence[str], most: int) -> str:
    shown = ", ".join(words[:most])
    return shown if len(words) <= most else f"{shown} and {len(words) - most:,} more"


def join_with_and(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def clip(text: str, lines: int = 24, width: int = 300) -> str:
    """The head and tail of a long text."""
    kept = [shorten(line, width) for line in text.strip("\n").split("\n")]
    if len(kept) > lines + 1:
        kept[lines // 2 : -(lines // 2)] = [f"[{len(kept) - lines:,} more lines]"]
    return printable("\n".join(kept).rstrip())


def pluralise(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def figure(value: float, digits: int = 3) -> str:
    """Write a number with so many significant digits, and no exponent."""
    value = float(f"{value:.{digits}g}")
    decimals = max(0, digits - 1 - int(f"{value:e}".partition("e")[2]))
    return f"{value:,.{min(decimals, 7)}f}"


def interval(low: float, high: float) -> str:
    return "unbounded" if high > 1e4 * low else f"{figure(low)}-{figure(high)}"


def known_digits(value: float, error: float) -> int:
    """How many digits of a value mean something. `error` is its 95% margin, as a share of it."""
    leading = value / 10 ** math.floor(math.log10(value))
    if error * leading <= 0.04:
        return 3
    # To round 1.4 to 1, or 2.4 to 2, would add more error than it hides.
    return 2 if error <= (1 if leading < 3 else 0.4) else 1


def multiple(value: float, digits: int = 3) -> str:
    return f"{figure(value, digits)}×"


def duration(seconds: float | None, digits: int = 3) -> str:
    if seconds is None:
        return "-"
    seconds = float(f"{seconds:.{digits}g}")
    units = [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)]
    unit, size = next(((u, size) for u, size in units if seconds >= size), ("ns", 1e-9))
    return f"{figure(seconds / size, digits)} {unit}"


def for_encoding(text: str, encoding: str | None) -> str:
    """Spell our own signs in ASCII wherever the encoding lacks them."""
    for sign, plain in ("µ", "u"), ("×", "x"), ("…", "~"):
        if not sign.encode(encoding or "utf-8", "ignore"):
            text = text.replace(sign, plain)
    return text


def megabytes(size: int | None) -> str:
    if size is None:
        return "-"
    amount = size / 2**20
    if amount < 0.1:
        return "<0.1 MB"
    return f"{amount:.1f} MB" if amount < 10 else f"{amount:,.0f} MB"
