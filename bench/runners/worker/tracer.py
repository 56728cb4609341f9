"""Count and time the lines of the user's own Python files, into a file that the harness reads.

A line's time leaves out the user's other lines that it calls, so the costliest line is the one that
does the work. The warm server loads this file by its path, so it uses only the standard library.
"""

import mmap
import os
import sys
import sysconfig
import threading
from collections.abc import Callable, Set
from pathlib import Path
from time import perf_counter, process_time
from types import FrameType
from typing import Any

MOST_FILES, MOST_LINES = 16, 4096
SLOTS = MOST_FILES * MOST_LINES  # the file holds so many counts, and then so many times
_LONG_SECONDS = 50e-6  # between two events. In less, the core cannot have been lost for long
_HOME = Path(__file__).parents[3]

Hook = Callable[[FrameType, str, Any], Any]


def names_file(counts: Path) -> Path:
    """The file that lists the traced sources, in the order of their slots."""
    return counts.with_suffix(".names")


def make_probe(path: str) -> Callable[[int, Any], Any]:
    """Python's form of `probe(id, value)`, which `diagnose/probes.py` describes."""
    table = _mapped(Path(path))

    def probe(number: int, value: Any) -> Any:
        table[number] = count = table[number] + 1
        if not count:
            sys.exit(70)
        if table[SLOTS]:
            at = SLOTS + int(table[SLOTS])
            is_whole = hasattr(type(value), "__index__") and not getattr(value, "ndim", 0)
            table[at], table[SLOTS] = number, at - SLOTS - 2
            table[at - 1] = value if is_whole and abs(value) < 2**53 else 0.5
        return value

    return probe


def _mapped(path: Path) -> "memoryview[float]":
    with path.open("r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("d")


class _StolenTime:
    """The time for which other processes had the core. A sleep or a wait is the solver's own."""

    def __init__(self) -> None:
        # On Windows, and in some sandboxes, processor time moves in steps of milliseconds.
        self._is_known = sys.platform != "win32" and len({process_time() for _ in range(10)}) > 5
        self._off_the_core, self._waits = 0.0, 0

    def take(self) -> float:
        """The seconds since the last call, or 0 if the process has waited by choice."""
        if not self._is_known:
            return 0
        import resource

        before, waits = self._off_the_core, self._waits
        self._off_the_core = perf_counter() - process_time()
        self._waits = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
        return max(0, self._off_the_core - before) if self._waits == waits else 0


class Tracer:
    def __init__(self, counts: Path, main: str, skipped: Set[str] = frozenset()) -> None:
        """`main` is the solver's own file, as its code names it."""
        self._table = _mapped(counts)
        self._names, self._own = names_file(counts), [main]
        self._hooks: dict[str, Hook | None] = {**dict.fromkeys(skipped), main: self._hook_for(0)}
        self._running = [0]  # the slot of each own frame's line; slot 0 is no line
        self._since = self._last_event = 0.0
        self._stolen = _StolenTime()
        others = [sysconfig.get_path("stdlib"), _HOME / "bench", _HOME / "generators"]
        self._is_built_in = Path(main).parent.name == "impls"
        self._others = tuple(map(str, others if self._is_built_in else [*others, _HOME / "impls"]))

    def start(self) -> None:
        self._running[:] = [0]
        self._stolen.take()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def stop(self) -> None:
        sys.settrace(None)
        self._names.write_bytes(b"\0".join(map(os.fsencode, self._own)))

    def _on_call(self, frame: FrameType, event: str, _: object) -> Hook | None:
        name = frame.f_code.co_filename
        if name not in self._hooks:
            self._hooks[name] = None
            if self._is_own(name) and len(self._own) < MOST_FILES:
                self._hooks[name] = self._hook_for(len(self._own) * MOST_LINES)
                self._own.append(name)
        if hook := self._hooks[name]:
            self._running.append(self._running[-1])
        return hook

    def _is_own(self, name: str) -> bool:
        in_a_library = "-packages" in name and not (self._is_built_in and "impls" in name)
        return name.endswith(".py") and not (in_a_library or name.startswith(self._others))

    def _hook_for(self, first_slot: int) -> Hook:
        def hook(frame: FrameType, event: str, _: object) -> Hook:
            now, table, running = perf_counter(), self._table, self._running
            seconds = now - self._since
            if now - self._last_event > _LONG_SECONDS:
                seconds = max(0, seconds - self._stolen.take())
            table[SLOTS + running[-1]] += seconds
            if event == "line":
                running[-1] = slot = first_slot + min(frame.f_lineno, MOST_LINES - 1)
                table[slot] += 1
            elif event == "return" and len(running) > 1:
                running.pop()
            self._last_event, self._since = now, perf_counter()
            return hook

        return hook
