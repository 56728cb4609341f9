"""Take a snapshot: a source file, and the files beside it that it uses."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path

from bench.solvers import pyfile
from bench.solvers.solver import Snapshot
from bench.submissions.code import bare, without_comments
from bench.submissions.languages import BY_SUFFIX
from generators.decoding import decode
from generators.imports import own_modules

MOST_SOURCE_BYTES = 8 * 2**20

FileReader = Callable[[str], bytes | None]  # a file's content, by its path from the source's folder

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tpp")
_FILE_NAME = re.compile(r"[\w ./-]+\.\w+")


def from_disk(path: Path, inside: Path | None = None) -> FileReader:
    def read(name: str) -> bytes | None:
        with suppress(OSError, ValueError):
            file = path.parent / name
            if inside and not Path(os.path.normpath(file)).is_relative_to(inside):
                return None
            if file.is_file() and file.stat().st_size <= MOST_SOURCE_BYTES:
                return file.read_bytes()
        return None

    return read


def take(path: Path, read: FileReader, solution: str | None = None, suffix: str = "") -> Snapshot:
    """Of a note, only the one `solution` is taken, and `suffix` gives its language."""
    content = cache(read)
    texts: dict[str, str] = {} if solution is None else {path.name: solution}

    def text(name: str) -> str | None:
        if name not in texts and _may_be_code(path, name) and (data := content(name)) is not None:
            texts[name] = decode(data)
        return texts.get(name)

    modules: dict[str, str] = {}
    data_files: list[str] = []
    package: tuple[str, ...] = ()
    if (suffix or path.suffix.lower()) == ".py":
        modules, package = own_modules(path, text), _package(path, text(path.name) or "")
        strings = (each for source in texts.values() for each in pyfile.strings(source))
        named = map(posixpath.normpath, filter(_FILE_NAME.fullmatch, strings))
        data_files = [name for name in named if not name.startswith(("/", ".."))]
    else:
        waiting = [path.name]
        for name in waiting:
            kind = suffix if name == path.name else ""
            found = _used_by(name, kind or Path(name).suffix.lower(), text(name) or "")
            waiting += set(found).difference(waiting)
    files = {name: data for name in [*texts, *data_files] if (data := content(name)) is not None}
    return Snapshot(path, files, texts, modules, package=package, language=suffix)


def _package(path: Path, source: str) -> tuple[str, ...]:
    """A file with relative imports can be imported only as a member of its package."""
    levels = pyfile.levels_imported_from(source)
    while 0 < levels < len(path.parents) - 1 and (path.parents[levels] / "__init__.py").exists():
        levels += 1
    return path.parts[1:-1][-levels:] if levels else ()


def _used_by(name: str, suffix: str, source: str) -> Iterator[str]:
    """The files that the code may refer to. A comment refers to nothing."""
    code, folder = without_comments(source), posixpath.dirname(name)
    found: list[str] = []
    if suffix in (".c", ".cpp", ".cc", ".cxx", *_HEADERS):
        found = re.findall(r'#\s*include\s*"([^"\n]+)"', code)
        found += [each for each in re.findall(r'"([^"\n]+)"', code) if each.endswith(_HEADERS)]
    elif suffix == ".js":
        required = re.findall(r"""require\(\s*['"](\./[^'"\n]+)""", code)
        found = [each + end for each in required for end in ("", ".js", ".json", "/index.js")]
    elif suffix == ".rs":
        found = re.findall(r'(?:include\w*!\(|path\s*=)\s*"([^"\n]+)"', code)
        modules = re.findall(r"\bmod\s+(\w+)\s*;", code)
        places = [Path(name).stem, *re.findall(r"\bmod\s+(\w+)\s*\{", code)]
        for place, end in product(["", *(f"{each}/" for each in places)], [".rs", "/mod.rs"]):
            found += [place + module + end for module in modules]
    elif suffix == ".java":
        classes = set(re.findall(r"\b[A-Z]\w*", bare(source)))
        packages = re.findall(r"\b((?:[a-z]\w*\.)+)[A-Z*]", bare(source))
        for package in {each.replace(".", "/") for each in packages if not each.startswith("java")}:
            yield from (f"{package}{each}.java" for each in classes)
        found = [f"{each}.java" for each in classes]
    yield from (posixpath.normpath(posixpath.join(folder, each)) for each in found)


def _may_be_code(path: Path, name: str) -> bool:
    """A copy of it must stay under another root, and only a source is taken from further up."""
    if name.startswith("/") or name.split("/").count("..") >= len(path.parents):
        return False
    return not name.startswith("../") or is_code(name)


def is_code(name: str) -> bool:
    return Path(name).suffix.lower() in (*BY_SUFFIX, *_HEADERS)
