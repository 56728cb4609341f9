"""Older versions of a source: at a git revision, or as the last saved run had it."""

import posixpath
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from bench.errors import InputError
from bench.results import files, store
from bench.results.schema import Result
from bench.runners.solver import Snapshot, Solver
from bench.solvers import snapshots

LAST = "last"
SOURCES = Path(".bench", "sources")


class _Kept(msgspec.Struct):
    """One solver of a saved run."""

    path: str  # from the working folder, so that the folder may be moved
    revision: str | None
    files: dict[str, bytes]
    passed: bool = True


def current_revision(snapshot: Snapshot) -> str | None:
    """The commit that the work tree is at, if git tracks the file."""
    folder, names = snapshot.path.parent, list(snapshot.files)
    with suppress(InputError):
        if _git(folder, "ls-files", "--", snapshot.path.name):
            commit = _git(folder, "rev-parse", "HEAD").decode().strip()
            changed = _git(folder, "status", "--porcelain", "--", *names)
            return f"{commit}-dirty" if changed else commit
    return None


def at_revision(path: Path, revision: str) -> tuple[Snapshot, str]:
    """The snapshot and its commit. Git only reads, so the work tree is not touched."""
    folder = path.parent
    prefix = (
        _git(folder, "rev-parse", "--show-prefix").decode(errors="surrogateescape").rstrip("\n")
    )
    if (commit := _commit(folder, revision)) is None:
        hint = "In a shallow clone, fetch it first."
        if _commit(folder, f"origin/{revision}"):
            hint = f"Did you mean origin/{revision}?"
        raise InputError(f"git knows no revision {revision!r} here. {hint}")
    listing = _git(folder, "ls-tree", "-rz", "--full-tree", "--name-only", commit)
    tracked = set(listing.decode(errors="surrogateescape").split("\0"))

    def read(name: str) -> bytes | None:
        file = posixpath.normpath(prefix + name)
        return _git(folder, "cat-file", "blob", f"{commit}:{file}") if file in tracked else None

    if read(path.name) is None:
        raise InputError(f"revision {revision} has no file {prefix}{path.name}")
    return snapshots.take(path, read, current=False), commit


def as_last_run(path: Path, note: Callable[[str], None]) -> tuple[Snapshot, str | None]:
    """A version that failed has no time to compare with, so one that passed is preferred."""
    versions = _kept_versions(path)
    if (newest := next(versions, None)) is None:
        raise InputError(
            f"no saved run has kept {path.name} yet. Time it once, edit it, then use @last."
        )
    number, kept = newest
    if not kept.passed and (earlier := next((v for v in versions if v[1].passed), None)):
        note(
            f"{path.name} did not pass in run {number}, so @last is as it was in run {earlier[0]}."
        )
        kept = earlier[1]
    return snapshots.take(path, kept.files.get, current=False), kept.revision


def _kept_versions(path: Path) -> Iterator[tuple[int, _Kept]]:
    """With their runs' numbers, newest first."""
    for number, run in reversed(store.saved().items()):
        with suppress(OSError, msgspec.DecodeError):
            content = (SOURCES / f"{run.stem}.msgpack").read_bytes()
            for kept in msgspec.msgpack.decode(content, type=list[_Kept]):
                if kept.path == _place(path) and path.name in kept.files:
                    yield number, kept


def keep(run: Path, result: Result, solvers: Sequence[Solver]) -> None:
    """Store the current sources of a saved run's files, for `@last`."""
    passed = {solver.name for solver in result.solvers if solver.verdict == "ok"}
    kept = [
        _Kept(_place(s.snapshot.path), s.revision, s.snapshot.files, s.name in passed)
        for s in solvers
        if s.words and s.snapshot and s.snapshot.current
    ]
    with suppress(UnicodeError):  # a file name that is not text
        files.replace(SOURCES / f"{run.stem}.msgpack", msgspec.msgpack.encode(kept))


def _commit(folder: Path, revision: str) -> str | None:
    with suppress(InputError):
        verify = ("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return _git(folder, *verify).decode().strip()
    return None


def _place(path: Path) -> str:
    return ascii(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


def _git(folder: Path, *arguments: str) -> bytes:
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-C", str(folder), *arguments]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    except OSError:
        raise InputError(
            "a revision needs git, which is not on the PATH. @last does not."
        ) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"git cannot read {folder}: {said}. @last works without git.")
    return done.stdout
