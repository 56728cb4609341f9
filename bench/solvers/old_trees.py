"""Write an old version's files into the scratch folder. None of them is a file of the user's.

A file that several versions have is written once, and the others get hard links to it.
"""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench import system
from bench.errors import InputError
from bench.solvers.git import LINK, SUBMODULE, Repository
from bench.solvers.solver import OldTree
from bench.system import landlock, readable
from bench.system.workspace import Workspace

_MOST_BYTES_COPIED, _MOST_FILES_COPIED = 32 * 2**20, 1000  # of what an old version borrows
_MOST_FILES_IN_A_FOLDER = 200


def export(repository: Repository, commit: str, folder: Path, workspace: Workspace) -> list[str]:
    """Write the whole commit with its submodules. Return those that this clone does not have."""
    entries, lacking = repository.entries(commit), []
    written: dict[object, Path] = workspace.shared(export, dict)
    files = {name: (name, *entry) for name, entry in entries.items() if entry[0] != SUBMODULE}
    new = {name for name, key in files.items() if key not in written or key[1] == LINK}
    folder.mkdir(parents=True, exist_ok=True)
    repository.check_out(commit, new, folder)
    for name, key in files.items():
        if key[1] == LINK:
            _redirect(folder / name, repository.root, folder)
        elif written.setdefault(key, folder / name) != folder / name:
            _share(written[key], folder / name)
    for name in entries.keys() - files:
        if submodule := repository.submodule_with(entries[name][1], name):
            inner = export(submodule, entries[name][1], folder / name, workspace)
            lacking += [f"{name}/{each}" for each in inner]
        elif (repository.root / name / ".git").exists():
            raise InputError(
                f"the submodule {name} lacks its old commit {entries[name][1][:12]}. Get it with "
                f"`git -C {system.quoted(name)} fetch --unshallow`, or in CI with `fetch-depth: 0`."
            )
        else:
            lacking.append(name)
    return lacking


def borrow(tree: OldTree, today: Iterable[Path], workspace: Workspace) -> OldTree:
    """Add those of today's files and folders that have no old version, such as built files.

    They are copied, smallest first. One that is too large is linked to, but only where the sandbox
    keeps it from being written. Nothing hidden is taken, and nothing straight from the home folder.
    """
    home = readable.home_folder().resolve()
    places = {tree.copy / path.relative_to(tree.root): path for path in today}
    wanted = {place: path for place, path in places.items() if _is_free(place, tree)}
    withheld = [
        path
        for path in wanted.values()
        if _is_hidden(path) or home.is_relative_to(path.parent) or readable.holds(path, [home])
    ]
    contents = {place: _files_of(path) for place, path in wanted.items() if path not in withheld}
    may_link = workspace.confines == "nothing" or landlock.version() > 0
    borrowed, linked, size, count = {}, [], 0, 0
    for place, files in sorted(contents.items(), key=lambda each: _bytes(each[1])):
        size, count, path = size + _bytes(files), count + len(files or ()), wanted[place]
        with suppress(OSError):
            if files is not None and size <= _MOST_BYTES_COPIED and count <= _MOST_FILES_COPIED:
                _copy(files, lambda file: place / file.relative_to(path), workspace)  # noqa: B023
            elif may_link:
                system.link(place, path)
                linked.append(path)
            else:
                withheld.append(path)
                continue
            borrowed[place] = path
    lacks = (*tree.lacks, *(path.name for path in withheld))
    return replace(tree, borrowed=borrowed, linked=tuple(linked), lacks=lacks)


def _is_free(place: Path, tree: OldTree) -> bool:
    """Whether the copy has its folder, and has nothing of that name."""
    is_inside = place.parent.is_dir() and place.parent.resolve().is_relative_to(tree.copy)
    return is_inside and place.name != "__pycache__" and not os.path.lexists(place)


def _is_hidden(path: Path) -> bool:
    """Whether it is hidden, or is a link to something in a hidden folder, such as ~/.ssh."""
    beyond = set(readable.real_path(path).parts) - set(path.parent.resolve().parts)
    return any(part.startswith(".") for part in (path.name, *beyond))


def _files_of(path: Path) -> dict[Path, int] | None:
    """The path and all that it holds, with their sizes. None if there are too many."""
    found = [path]
    with suppress(OSError):
        for each in found:
            if len(found) > _MOST_FILES_IN_A_FOLDER:
                return None
            if each.is_dir():
                found += [inside for inside in each.iterdir() if not _is_hidden(inside)]
        return {each: each.stat().st_size for each in found if each.exists()}
    return None


def _bytes(files: dict[Path, int] | None) -> int:
    return sum(files.values()) if files else 0


def _copy(files: Iterable[Path], place: Callable[[Path], Path], workspace: Workspace) -> None:
    for file in files:
        if file.is_dir():
            place(file).mkdir(exist_ok=True)
        elif file.is_file():
            first = Path(workspace.shared(file, partial(shutil.copy2, file, place(file))))
            if first != place(file):
                _share(first, place(file))


def _share(written: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        place.hardlink_to(written)
    except OSError:  # a file system without hard links
        shutil.copy2(written, place)


def _redirect(link: Path, root: Path, copy: Path) -> None:
    """Point a link into the repository at the copy. Any other keeps its target."""
    if link.is_symlink():
        target = Path(os.path.normpath((root / link.relative_to(copy)).parent / link.readlink()))
        link.unlink()
        link.symlink_to(copy / target.relative_to(root) if target.is_relative_to(root) else target)
