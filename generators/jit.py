"""`numba.njit` with a disk cache that is never stale, and may be missing, unwritable or damaged.

numba's public hook, the cache locator, would change every cached function in the process, and can
neither check machine code for damage nor see a function's globals. So the cache here takes the
place of a dispatcher's own. Wherever it uses numba's internals, a failure means compiling afresh.
"""

import hashlib
import inspect
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np

from generators.imports import own_modules

__all__ = ["jit"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_GENERATORS = Path(__file__).parent
_LIBRARIES = {"numba", "llvmlite", "numpy", "scipy", *sys.stdlib_module_names}


def jit(**options: object) -> Callable[[_Function], _Function]:
    """Compile on the first call, with numba's `options`."""

    def decorate(function: _Function) -> _Function:
        dispatcher = numba.njit(**options)(function)
        with suppress(Exception):  # no folder is writable, or numba has changed
            dispatcher._cache = _Cache(function, options, dispatcher._cache)
        return cast(_Function, dispatcher)

    return decorate


class _Cache:
    """A file for each signature: a checksum, and then the machine code.

    The checksum also covers all that the code was compiled from. So a damaged file, which would
    crash the process, is a miss just as a stale one is.
    """

    def __init__(self, function: Any, options: dict[str, object], no_cache: object) -> None:
        from numba.core.caching import CompileResultCacheImpl

        self._function, self._options, self._no_cache = function, options, no_cache
        self._source = Path(function.__code__.co_filename)
        self._sources = _sources_digest(self._source)
        self._numba = CompileResultCacheImpl(function)  # it finds a folder, and packs machine code
        self.cache_path = self._numba.locator.get_cache_path()

    def __getattr__(self, name: str) -> Any:
        """Whatever else numba asks of a cache is answered as if there were none."""
        return getattr(self._no_cache, name)

    def load_overload(self, *arguments: Any) -> object:
        with suppress(Exception):
            signature, context = arguments
            content = self._file(signature, context.codegen()).read_bytes()
            checksum, payload = content[:32], content[32:]
            if checksum == self._checksum(payload):
                self._prepare(context)
                return self._numba.rebuild(context, pickle.loads(payload))
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            from numba.core.serialize import dumps

            signature, compiled = arguments
            if self._numba.check_cachable(compiled):
                payload = dumps(self._numba.reduce(compiled))
                file = self._file(signature, compiled.codegen)
                draft = file.with_suffix(f".{uuid.uuid4().hex}.nbc")
                try:
                    draft.write_bytes(self._checksum(payload) + payload)
                    draft.replace(file)
                finally:
                    draft.unlink(missing_ok=True)

    def _prepare(self, context: Any) -> None:
        if not self._source.is_relative_to(_GENERATORS):
            context.refresh()
            return
        # That would import all of numba's libraries, which is a third of a command's start. The
        # generators' code calls nothing but numba's allocator.
        from numba.core.runtime import rtsys

        rtsys.initialize(context)

    def _file(self, signature: object, codegen: Any) -> Path:
        closure = [cell.cell_contents for cell in self._function.__closure__ or ()]
        which = _digest([repr(signature), codegen.magic_tuple(), self._options, closure])
        return Path(self.cache_path, f"{self._numba.filename_base}.{which.hex()[:16]}.nbc")

    def _checksum(self, payload: bytes) -> bytes:
        versions = numba.__version__, np.__version__, bool(numba.config.BOUNDSCHECK)
        return _digest([versions, self._sources, *_used_by(self._function), payload])


def _digest(values: list[object]) -> bytes:
    """A hash of the values, and of all the code and constants that numba could compile with them.

    numba freezes the globals that a function uses, and one may have been read from a data file.
    """
    digest = hashlib.sha256()
    seen: list[object] = []
    for value in values:
        if callable(value):
            value = inspect.unwrap(value, stop=inspect.isfunction)
        if isinstance(value, FunctionType | type) and not _is_library(value.__module__):
            if value not in seen:
                seen.append(value)
                values += _used_by(value)
            digest.update(b"function %d" % seen.index(value))
        elif isinstance(value, CodeType):
            values.append((value.co_code, value.co_consts, value.co_names))
        elif isinstance(value, FunctionType | type | ModuleType):
            digest.update(value.__name__.encode())
        elif isinstance(value, tuple | list):
            digest.update(b"%d items" % len(value))
            values += value
        elif isinstance(value, dict):
            values.append(list(value.items()))
        elif isinstance(value, np.ndarray | np.generic):
            digest.update(repr((value.dtype, value.shape)).encode() + value.tobytes())
        else:  # if its repr holds an address, the cache only ever misses
            digest.update(value if isinstance(value, bytes) else repr(value).encode())
            digest.update(b"\0")
    return digest.digest()


def _used_by(value: FunctionType | type) -> Iterator[object]:
    """A class's members, or a function's code, defaults, closure, globals and their attributes."""
    if isinstance(value, type):
        yield [member for name, member in vars(value).items() if not name.startswith("_")]
        return
    yield value.__code__, value.__defaults__
    yield [cell.cell_contents for cell in value.__closure__ or ()]
    names, namespaces = sorted(set(_names(value.__code__))), [value.__globals__]
    for namespace in namespaces:
        for used in (namespace[name] for name in names if name in namespace):
            yield used
            is_own_module = isinstance(used, ModuleType) and not _is_library(used.__name__)
            if is_own_module and all(vars(used) is not each for each in namespaces):
                namespaces.append(vars(used))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


@cache
def _sources_digest(path: Path) -> str:
    """A hash of every source that may be compiled into a function, and not just its own file."""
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
