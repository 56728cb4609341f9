"""The clock of a sample: wall time, less the time for which the core was taken away."""

from functools import cache
from time import perf_counter, process_time

from bench import system


class Timer:
    """Another process may take the core, and so may the host of a virtual machine.

    If this process worked alone and never waited for anything, its processor time is its wall time
    without those gaps. Otherwise wall time counts, so a sleep, a disk or a child is never free.
    """

    def __init__(self) -> None:
        self._help = system.outside_help() if _processor_clock_is_fine() else None
        self._processor = process_time()
        self._began = perf_counter()

    def seconds(self) -> float:
        wall = perf_counter() - self._began
        processor = process_time() - self._processor
        if self._help is not None and system.outside_help() == self._help:
            return min(wall, processor)
        return wall


@cache
def _processor_clock_is_fine() -> bool:
    """In some sandboxes it moves in steps of milliseconds, and a short sample would read zero."""
    return len({process_time() for _ in range(10)}) > 5
