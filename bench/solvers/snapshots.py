"""Take a snapshot: a source file, and the files beside it that it uses."""

import ast
import os
import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from bench.solvers.solver import Snapshot
from generators.decoding import decode
from generators.imports import own_modules, syntax_nodes

MOST_SOURCE_BYTES = 8 * 2**20

FileReader = Callable[[str], bytes | None]  # a file's content, by its path from the source's folder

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


def take(
    path: Path,
    read: FileReader,
    own_text: str | None = None,
    find_used: Callable[[str, str], Iterable[str]] | None = None,
) -> Snapshot:
    """Read a source and all that it uses. `own_text` stands in for the file's own text.

    A Python file's imports and data files are followed. For any other language, `find_used` takes
    a file's name and text, and gives the names that it refers to.
    """
    content = cache(read)
    texts: dict[str, str] = {} if own_text is None else {path.name: own_text}

    def text(name: str) -> str | None:
        if name not in texts and _can_be_copied(path, name) and (data := content(name)) is not None:
            texts[name] = decode(data)
        return texts.get(name)

    modules: dict[str, str] = {}
    data_files: list[str] = []
    package: tuple[str, ...] = ()
    if find_used:
        waiting = [path.name]
        for name in waiting:
            waiting += set(find_used(name, text(name) or "")).difference(waiting)
    else:
        modules, package = own_modules(path, text), _package(path, text(path.name) or "")
        strings = (each for source in texts.values() for each in string_literals(source))
        named = map(posixpath.normpath, filter(_FILE_NAME.fullmatch, strings))
        data_files = [name for name in named if not name.startswith(("/", ".."))]
    files = {name: data for name in [*texts, *data_files] if (data := content(name)) is not None}
    return Snapshot(path, files, texts, modules, package=package)


def string_literals(python_source: str) -> list[str]:
    constants = (node for node in syntax_nodes(python_source) if isinstance(node, ast.Constant))
    return [node.value for node in constants if isinstance(node.value, str)]


def _package(path: Path, source: str) -> tuple[str, ...]:
    """The folders of the package that a file with relative imports must be imported as part of."""
    imports = (node for node in syntax_nodes(source) if isinstance(node, ast.ImportFrom))
    levels = max((node.level for node in imports), default=0)
    while 0 < levels < len(path.parents) - 1 and (path.parents[levels] / "__init__.py").exists():
        levels += 1
    return path.parts[1:-1][-levels:] if levels else ()


def _can_be_copied(path: Path, name: str) -> bool:
    """Whether the file's place stays inside the folder that a snapshot is written to."""
    return not name.startswith("/") and name.split("/").count("..") < len(path.parents)
