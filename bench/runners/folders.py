"""Which files in a folder are submissions."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from bench.errors import InputError
from bench.runners.build import MOST_SOURCE_BYTES
from bench.runners.languages import BY_SUFFIX
from generators.decoding import decode

# These get a row that says `unavailable`, so that no one's work drops out of the table unseen.
_OTHER_LANGUAGES = {".cs", ".go", ".hs", ".kt", ".php", ".rb", ".rs", ".scala", ".swift", ".ts"}


def submissions(folder: Path, note: Callable[[str], None]) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        if not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    ]
    sources = {path: _text(path) for path in files if path.suffix.lower() in BY_SUFFIX}
    chosen = [
        path
        for path in files
        if path.suffix.lower() in _OTHER_LANGUAGES
        or (path in sources and not _is_helper(path, sources))
    ]
    if not sources:
        raise InputError(f"{folder}: holds no source file ({' '.join(BY_SUFFIX)})")
    if others := [path.name for path in files if path not in chosen]:
        listed = ", ".join(others[:6]) + f" and {len(others) - 6} more" * (len(others) > 6)
        note(f"{folder}: not taken as submissions: {listed}")
    return chosen


def _is_helper(path: Path, sources: dict[Path, str]) -> bool:
    """A Python or Java file that a neighbour uses, and that gives no answer of its own."""
    name = re.escape(path.stem)
    signs = {
        ".py": (rf"^\s*(?:from|import)\s+{name}\b", r"\bprint\b|\bstdout\b|def solve\(board"),
        ".java": (rf"\b{name}\b", r"\bmain\s*\("),
    }
    if path.suffix not in signs:
        return False
    used, answers = signs[path.suffix]
    return not re.search(answers, sources[path]) and any(
        re.search(used, text, re.M)
        for other, text in sources.items()
        if other != path and (other.parent, other.suffix) == (path.parent, path.suffix)
    )


def _text(path: Path) -> str:
    with suppress(OSError), path.open("rb") as stream:
        return decode(stream.read(MOST_SOURCE_BYTES))
    return ""
