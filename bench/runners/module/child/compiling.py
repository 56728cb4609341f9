"""Tell the harness whenever numba is compiling, since that time is charged to no board."""

import sys


def count_compilations(counter: memoryview) -> None:
    """Keep in `counter[0]` the number under way, if this process ever imports numba.

    Importing it here would make a numba solver's start-up seem free.
    """
    sys.meta_path.insert(0, _NumbaImport(counter))


class _NumbaImport:
    def __init__(self, counter: memoryview) -> None:
        self._counter = counter

    def find_spec(self, name: str, *_: object) -> None:
        if name == "numba.core.compiler_lock":
            _listen(self._counter)


def _listen(counter: memoryview) -> None:
    from numba.core import event

    class Counting(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            counter[0] += 1

        def on_end(self, _: object) -> None:
            counter[0] -= 1

    event.register("numba:compiler_lock", Counting())
