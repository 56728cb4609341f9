"""Wait for long work in a way that hears Ctrl-C at once."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

_Value = TypeVar("_Value")


def interruptibly(work: Callable[[], _Value]) -> _Value:
    """Do `work` in another thread, since compiled code does not stop for a signal.

    On Ctrl-C the thread is abandoned.
    """
    future: Future[_Value] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not future.done():
        wait([future], timeout=0.2)  # with a timeout, in case the signal reaches another thread
    return future.result()
