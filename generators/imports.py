"""The files that a Python file imports from beside it, found without running it."""

import ast
import posixpath
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

OUR_PACKAGES = ("bench", "generators", "impls")

Reader = Callable[[str], str | None]  # a file's text, by its path from the first file's folder


def own_modules(path: Path, read: Reader, roots: Sequence[str] = ()) -> dict[str, str]:
    """Each module that the file uses from its folder, its package or `roots`, and its file.

    Files and roots are given as paths from the file's folder. Imports of imports are followed.
    """
    package = _package(path.parent, read)
    found: dict[str, str] = {}
    waiting = [(path.name, package)]
    while waiting:
        file, inside = waiting.pop()
        for name in _imported_names(read(file) or "", inside):
            if name not in found and (imported := _locate(name, package, roots, read)):
                found[name] = imported
                is_package = posixpath.basename(imported) == "__init__.py"
                waiting.append((imported, name if is_package else name.rpartition(".")[0]))
    return found


def _package(folder: Path, read: Reader) -> str:
    """The dotted name of the package that the folder is, or an empty string."""
    names: list[str] = []
    for name in reversed(folder.parts[1:]):
        if read("../" * len(names) + "__init__.py") is None:
            break
        names.insert(0, name)
    return ".".join(names)


def _locate(name: str, package: str, roots: Sequence[str], read: Reader) -> str | None:
    stem, top = name.replace(".", "/"), name.partition(".")[0]
    if top == package.partition(".")[0]:
        stems = [posixpath.relpath(f"/{stem}", "/" + package.replace(".", "/"))]
    elif top in OUR_PACKAGES:
        stems = [stem]
    else:
        stems = [stem, *(f"{root}/{stem}" for root in roots)]
    files = (posixpath.normpath(each + end) for each in stems for end in ("/__init__.py", ".py"))
    return next((file for file in files if read(file) is not None), None)


def _imported_names(source: str, package: str) -> Iterator[str]:
    """Every name that may be a module: `from a.b import c` gives a, a.b and a.b.c."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            paths = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = node.module.split(".") if node.module else []
            if node.level and package:
                base = package.rsplit(".", node.level - 1)[0].split(".") + base
            paths = [[*base, alias.name] for alias in node.names]
        else:
            continue
        for parts in paths:
            yield from (".".join(parts[: length + 1]) for length in range(len(parts)))
