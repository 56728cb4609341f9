"""The files that a saved run's solvers used, kept for `@last` and `@run:N`.

A run has a list of its files by the hashes of their contents, and each content is stored once.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from time import time

import msgspec

from bench.errors import InputError
from bench.results import store
from bench.results.schema import Result
from bench.solvers import old_trees, snapshots
from bench.solvers.revisions import OldVersion
from bench.solvers.solver import OldTree, Snapshot, Solver
from bench.system import files
from bench.system.workspace import Workspace

VERSION = re.compile(r"last|run:([0-9]{1,9})")
SOURCES = Path(".bench", "sources")
CONTENTS = SOURCES / "contents"

FileContents = dict[str, bytes]  # by their paths from the source's folder


class _SavedSolver(msgspec.Struct, omit_defaults=True):
    """One solver of a saved run."""

    path: str  # from the working folder, so that the folder may be moved
    revision: str | None
    passed: bool = True
    hashes: dict[str, str] = {}
    files: FileContents = {}  # versions 1.1 and 1.2 kept the contents themselves here


def files_to_save(snapshot: Snapshot, files_read: Sequence[Path], began: float) -> FileContents:
    """A solver's code, and the files that it read that are small and have not changed since."""
    read = snapshots.from_disk(snapshot.path)
    found = {name: snapshot.files[name] for name in snapshot.texts}
    for path in files_read:
        with suppress(OSError, ValueError):
            name = Path(os.path.relpath(path, snapshot.path.parent)).as_posix()
            if name in snapshot.files:
                found[name] = snapshot.files[name]
            elif path.stat().st_mtime < began and (content := read(name)) is not None:
                found[name] = content
    return found


def save_sources(
    run: Path, result: Result, solvers: Sequence[Solver], files_read: Mapping[str, FileContents]
) -> None:
    """Save the solvers' files for their owner alone, since a solver may have read a secret."""
    CONTENTS.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # not every file system has modes
        SOURCES.chmod(0o700)
    passed, saved = {solver.name for solver in result.solvers if solver.verdict == "ok"}, []
    for solver in solvers:
        snapshot = solver.snapshot
        if snapshot and solver.arguments and not (solver.version or snapshot.language):
            contents = files_read.get(solver.name) or files_to_save(snapshot, [], 0)
            hashes = {name: _store(content) for name, content in contents.items()}
            saved.append(
                _SavedSolver(_place(snapshot.path), solver.revision, solver.name in passed, hashes)
            )
    with suppress(UnicodeError):  # a file name that is not text
        files.replace(SOURCES / f"{run.stem}.msgpack", msgspec.msgpack.encode(saved), private=True)


def restore_version(
    path: Path, version: str, workspace: Workspace, note: Callable[[str], None]
) -> OldVersion:
    """Write a saved version into the scratch folder, with copies of today's files around it."""
    number, saved = _choose(path, version, note)
    contents = saved.files | {name: _load(digest) for name, digest in saved.hashes.items()}
    root, copy, folder = Path(path.anchor), workspace.folder(), path.parent
    originals = {Path(os.path.normpath(folder / name)): data for name, data in contents.items()}
    for original, content in originals.items():
        (copy / original.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        (copy / original.relative_to(root)).write_bytes(content)
    (copy / Path.cwd().relative_to(root)).mkdir(parents=True, exist_ok=True)
    neighbours: list[Path] = []
    for each in {Path.cwd(), *(original.parent for original in originals)}:
        with suppress(OSError):
            neighbours += each.iterdir()
    is_as_now = _is_as_now(saved, snapshots.from_disk(path))
    tree = OldTree(root, copy, store.saved_results()[number].stat().st_mtime, time(), is_as_now)
    tree = old_trees.borrow(tree, neighbours, workspace)
    return OldVersion(copy / path.relative_to(root), tree, saved.revision)


def _store(content: bytes) -> str:
    digest = _hash(content)
    if _content(digest) is None:
        files.replace(CONTENTS / digest, content, private=True)
    return digest


def _load(digest: str) -> bytes:
    if (content := _content(digest)) is None:
        raise InputError(f"{CONTENTS / digest} is missing or damaged, so that version cannot run")
    return content


def _content(digest: str) -> bytes | None:
    with suppress(OSError, ValueError):
        content = (CONTENTS / digest).read_bytes()
        return content if _hash(content) == digest else None
    return None


def _choose(path: Path, version: str, note: Callable[[str], None]) -> tuple[int, _SavedSolver]:
    """Find the run that a version names.

    `last` is the latest in which the source differs from today's, or else the latest. A run in
    which the solver passed comes before any in which it did not.
    """
    versions = _versions(path)
    if version != "last":
        wanted = int(version.removeprefix("run:"))
        if found := next((each for each in versions if each[0] == wanted), None):
            return found
        raise InputError(
            f"run {wanted} did not keep {path.name}. `ladderbench list` shows the runs."
        )
    if not (runs := list(versions)):
        raise InputError(
            f"no saved run has kept {path.name} yet. Time it once, edit it, then use @last."
        )
    read = cache(snapshots.from_disk(path))
    passed = [run for run in runs if run[1].passed] or runs
    chosen = next((run for run in passed if not _is_as_now(run[1], read)), passed[0])
    if chosen is not runs[0]:
        why = "has not changed since" if runs[0][1].passed else "did not pass in"
        note(f"{path.name} {why} run {runs[0][0]}, so @last is as it was in run {chosen[0]}.")
    return chosen


def _is_as_now(saved: _SavedSolver, read: snapshots.FileReader) -> bool:
    """Whether all of a saved version's files are the same today."""
    hashes = {name: _hash(content) for name, content in saved.files.items()} | saved.hashes
    return all((now := read(name)) is not None and _hash(now) == hashes[name] for name in hashes)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _versions(path: Path) -> Iterator[tuple[int, _SavedSolver]]:
    """The saved versions of a file with their runs' numbers, newest first."""
    for number, run in reversed(store.saved_results().items()):
        with suppress(OSError, msgspec.DecodeError):
            content = (SOURCES / f"{run.stem}.msgpack").read_bytes()
            for saved in msgspec.msgpack.decode(content, type=list[_SavedSolver]):
                if saved.path == _place(path) and path.name in saved.files | saved.hashes:
                    yield number, saved


def _place(path: Path) -> str:
    return ascii(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
