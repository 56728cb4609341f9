"""Log every file that the solver opens, through audit events, and each variable that it misses."""

import os
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

_READ, _WRITTEN, _LISTED, _CHANGED = b"r", b"w", b"l", b"c"
_STARTED, _CONNECTED, _UNSET = b"p", b"n", b"$"
_CHANGING = ("os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.truncate")
_STARTING = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system")


@dataclass(frozen=True)
class AuditLog:
    files: set[Path]  # that it tried to read, but for those that it wrote anew itself
    listed: set[Path]  # likewise the folders
    changed: set[Path]  # what it tried to write, make or remove
    connected: bool  # it tried to open a connection
    unset_variables: set[str]  # that it looked for
    started_a_process: bool  # whose reads cannot be seen


def start_logging(log: int, old_tree: Path | None) -> None:
    """Log each event to a file at once, so that the log outlasts a crash and covers forks.

    Old versions share their unchanged files, so one that is opened for writing is first unshared.
    """
    seen = set()

    def record(entry: bytes) -> None:
        if entry not in seen:
            seen.add(entry)
            os.write(log, entry + b"\0")

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        kind, names, writes = _READ, [], False
        if event == "open":
            kind = _WRITTEN if arguments[2] & (os.O_TRUNC | os.O_WRONLY) else _READ
            names, writes = [arguments[0]], bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
        elif event in ("ctypes.dlopen", "sqlite3.connect"):
            names, writes = [arguments[0]], event == "sqlite3.connect"
        elif event == "import":  # of an extension module
            names = [arguments[1]]
        elif event in ("os.listdir", "os.scandir"):
            is_an_import = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
            kind, names = _LISTED, [] if is_an_import else [arguments[0]]
        elif event in _CHANGING:
            kind, names = _CHANGED, [arguments[0]]
        elif event == "socket.connect":
            record(_CONNECTED)
        elif event in _STARTING:
            record(_STARTED)
            names = [
                word for each in arguments[1:2] if isinstance(each, list | tuple) for word in each
            ]
        for name in names:
            with suppress(TypeError, ValueError, OSError):  # not every one is a path
                path = os.path.abspath(os.fsdecode(name))  # noqa: PTH100
                record(kind + os.fsencode(_source_of(path)))
                if writes:
                    record(_CHANGED + os.fsencode(path))
                if writes and old_tree and Path(path).is_relative_to(old_tree):
                    _unshare(Path(path))

    class LoggedEnviron(os._Environ):  # type: ignore[type-arg]
        def __getitem__(self, name: str) -> Any:
            try:
                return super().__getitem__(name)
            except KeyError:
                record(_UNSET + os.fsencode(name))
                raise

    os.environ.__class__ = LoggedEnviron
    sys.addaudithook(hear)


def read_log(log: Path | None) -> AuditLog:
    entries = log.read_bytes().split(b"\0") if log and log.exists() else []

    def names(kind: bytes) -> set[str]:
        return {os.fsdecode(entry[1:]) for entry in entries if entry[:1] == kind}

    return AuditLog(
        files=set(map(Path, names(_READ) - names(_WRITTEN))),
        listed=set(map(Path, names(_LISTED))),
        changed=set(map(Path, names(_CHANGED))),
        connected=_CONNECTED in entries,
        unset_variables=names(_UNSET),
        started_a_process=_STARTED in entries,
    )


def _unshare(file: Path) -> None:
    if file.lstat().st_nlink > 1:
        Path(shutil.copy2(file, f"{file}.{os.getpid()}")).replace(file)


def _source_of(name: str) -> str:
    return source_from_cache(name) if name.endswith(".pyc") and "__pycache__" in name else name
