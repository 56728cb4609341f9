"""`numba.njit` with a disk cache that may be missing, unwritable or damaged."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

__all__ = ["jit"]

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache whose every failure is a miss. numba's own raises, and offers no public hook."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def jit(**options: object) -> Callable[[_Function], _Function]:
    """Compile on the first call, with numba's `options`."""

    def decorate(function: _Function) -> _Function:
        dispatcher = numba.njit(**options)(function)
        with suppress(RuntimeError, OSError):  # no folder is writable: compile in every process
            dispatcher._cache = _ForgivingCache(function)
        return cast(_Function, dispatcher)

    return decorate
