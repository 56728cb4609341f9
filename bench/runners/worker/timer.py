"""The two clocks of a sample: one in the worker, and one in the harness that checks it."""

from functools import cache
from time import perf_counter, process_time

from bench import system


class Timer:
    """Wall time, less the time for which the core was taken away.

    Another process may take the core, and so may the host of a virtual machine.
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


class OutsideTimer:
    """A lower bound on the time that a worker spends on a request, which no solver can tamper with.

    It is the worker's processor time, or else half of the round trip without the waits for a core.
    Only half counts, because the host of a virtual machine may have taken the rest.
    """

    def __init__(self, worker: int) -> None:
        self._worker = worker
        self._before = system.scheduled_seconds(worker) or (0, 0)
        self._began = perf_counter()

    def seconds(self) -> float:
        round_trip = perf_counter() - self._began
        after = system.scheduled_seconds(self._worker) or self._before
        ran, waited = (now - then for now, then in zip(after, self._before, strict=True))
        return max(ran, (round_trip - waited) / 2)


@cache
def _processor_clock_is_fine() -> bool:
    """In some sandboxes it moves in steps of milliseconds, and a short sample would read zero."""
    return len({process_time() for _ in range(10)}) > 5
