"""`numba.njit` with a disk cache that is never stale, and may be missing, unwritable or damaged.

numba has no public hook for any of this, so the classes here extend its internal ones.
"""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from generators.imports import own_modules

__all__ = ["jit"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_GENERATORS = Path(__file__).parent


def jit(**options: object) -> Callable[[_Function], _Function]:
    """Compile on the first call, with numba's `options`."""

    def decorate(function: _Function) -> _Function:
        dispatcher = numba.njit(**options)(function)
        with suppress(RuntimeError, OSError):  # no folder is writable: compile in every process
            dispatcher._cache = _ForgivingCache(function)
        return cast(_Function, dispatcher)

    return decorate


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache whose every failure is a miss."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._path = Path(function.__code__.co_filename)
        stamp = _sources_digest(self._path), bool(numba.config.BOUNDSCHECK)
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: object, context: object) -> object:
        try:
            if not self._path.is_relative_to(_GENERATORS):
                return super().load_overload(signature, context)
            # That would first import all of numba's libraries, which is a third of a command's
            # start. The generators' code calls nothing but numba's allocator.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Each file of machine code begins with its checksum, and says what it was compiled from.

    Loading damaged machine code would crash the process, so it must be found out beforehand.
    """

    def save(self, key: object, data: object) -> None:
        super().save(key, (self._source_stamp, key, data))

    def load(self, key: object) -> object:
        entry = super().load(key)
        return entry[2] if entry and entry[:2] == (self._source_stamp, key) else None

    def _save_data(self, name: str, data: object) -> None:
        payload = self._dump(data)
        with self._open_for_write(self._data_path(name)) as file:
            file.write(hashlib.sha256(payload).digest() + payload)

    def _load_data(self, name: str) -> object:
        content = Path(self._data_path(name)).read_bytes()
        checksum, payload = content[:32], content[32:]
        return pickle.loads(payload) if hashlib.sha256(payload).digest() == checksum else None


@cache
def _sources_digest(path: Path) -> str:
    """Of all that may be compiled into a function: numba itself looks only at its own file."""
    files = {path, *_GENERATORS.rglob("*.py")}
    if not path.is_relative_to(_GENERATORS):
        imported = own_modules(path, lambda file: _text(path.parent / file))
        files |= {path.parent / file for file in imported.values()}
    return hashlib.sha256(repr([_text(file) for file in sorted(files)]).encode()).hexdigest()


@cache
def _text(path: Path) -> str | None:
    with suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return None
