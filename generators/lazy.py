"""`jit` for the generators. It loads numba only when a function is first called."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, update_wrapper
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

_listeners: list[Callable[[], None]] = []
_loading = threading.RLock()


def lazy_jit(**options: object) -> Callable[[_Function], _Function]:
    def decorate(function: _Function) -> _Function:
        return cast(_Function, _Lazy(function, options))

    return decorate


@contextmanager
def announcing(tell: Callable[[], None]) -> Iterator[None]:
    """Call `tell` whenever numba sets to work in this process."""
    _listeners.append(tell)
    try:
        yield
    finally:
        _listeners.remove(tell)


class _Lazy:
    def __init__(self, function: Callable[..., Any], options: dict[str, object]) -> None:
        self._function, self._options = function, options
        self._dispatcher: Any = None
        update_wrapper(self, function)

    def __call__(self, *arguments: object) -> Any:
        return (self._dispatcher or self._load())(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """The function's numba type, which is asked for when compiled code calls it."""
        return self._load()._numba_type_

    def _load(self) -> Any:
        with _loading:
            from generators import jit as eager

            _listen()
            self._dispatcher = self._dispatcher or eager.jit(**self._options)(self._function)
            return self._dispatcher


@cache
def _listen() -> None:
    from numba.core import event

    class Compiling(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            for tell in list(_listeners):
                tell()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Compiling())
