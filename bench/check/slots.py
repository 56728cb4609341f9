"""Who may run: a few solvers side by side, or one with nothing else running."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Slots:
    def __init__(self, places: int) -> None:
        self._places = places
        self._free = threading.Semaphore(places)
        self._turnstile = threading.Lock()  # held while waiting, so that `alone` is not starved

    @contextmanager
    def enter(self, *, alone: bool = False) -> Iterator[None]:
        places = self._places if alone else 1
        with self._turnstile:
            for _ in range(places):
                self._free.acquire()
        try:
            yield
        finally:
            self._free.release(places)
