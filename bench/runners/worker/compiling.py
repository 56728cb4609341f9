"""Tell the harness whenever numba is compiling, since that time is charged to no board."""

import gc
import sys


def count_compilations(counter: memoryview) -> None:
    """Keep two counts up to date, if this process ever imports numba.

    The first is of compilations and loads from the cache that are under way. The second is of the
    real compilations alone.

    Importing it here would make a numba solver's start-up seem free.
    """
    if "numba" in sys.modules:
        _listen(counter)
    else:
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
        def __init__(self, at: int) -> None:
            self._at = at

        def on_start(self, _: object) -> None:
            counter[self._at] += 1

        def on_end(self, _: object) -> None:
            counter[self._at] -= 1

    class FewerCollections(event.Listener):  # type: ignore[misc]
        """The garbage collector would take a sixth of the compiler's time."""

        def __init__(self) -> None:
            self._thresholds: list[tuple[int, int, int]] = []

        def on_start(self, _: object) -> None:
            self._thresholds.append(gc.get_threshold())
            gc.set_threshold(100_000)

        def on_end(self, _: object) -> None:
            gc.set_threshold(*self._thresholds.pop())

    event.register("numba:compile", FewerCollections())
    event.register("numba:compiler_lock", Counting(0))
    event.register("numba:compile", Counting(1))
