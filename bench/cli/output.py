"""Results to stdout and notes to stderr, whatever those are connected to."""

import errno
import io
import os
import shutil
import sys
from contextlib import suppress

from bench import system
from bench.errors import InputError
from bench.formatting import one_line

INTERRUPTED = 130


def prepare_streams() -> None:
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # it was closed
            setattr(sys, name, io.StringIO())
        elif isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def write(text: str) -> bool:
    """Print a result, and say whether anyone is still reading."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as problem:
        _discard(sys.stdout.fileno())
        if problem.errno in (errno.EPIPE, errno.EIO, errno.EINVAL):  # the reader has gone
            return False
        raise InputError(f"the output cannot be written: {problem.strerror}") from None
    return True


def write_bytes(content: bytes, *, binary: bool) -> None:
    """Print a document's bytes unchanged, so that its encoding does not follow the locale."""
    if binary and sys.stdout.isatty():
        raise InputError("a picture cannot be printed in a terminal. Name a file with --out.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="latin-1", newline="")  # which leaves every byte as it is
    write(content.decode("latin-1"))


def note(text: str) -> None:
    try:
        sys.stderr.write(one_line(text) + "\n")
        sys.stderr.flush()
    except OSError:
        _discard(sys.stderr.fileno())


def error(text: str) -> None:
    note(f"Error: {text}")


def flush() -> None:
    with suppress(InputError):
        write("")


def style() -> tuple[int, bool]:
    """The width of stdout, and whether it takes colour."""
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    width = max(30, min(shutil.get_terminal_size().columns, 100))
    return width, sys.stdout.isatty() and not plain and system.takes_colour()


def _discard(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
