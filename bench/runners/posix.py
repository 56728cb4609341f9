"""What a module's runner and worker gain from POSIX and Linux. Each does without it elsewhere."""

import ctypes
import faulthandler
import os
import re
import signal
from contextlib import suppress
from pathlib import Path
from typing import IO


def signal_group(leader: int, name: str) -> None:
    with suppress(OSError, AttributeError):
        os.killpg(leader, getattr(signal, name))


def ask_for_stack(process: int) -> None:
    with suppress(OSError, AttributeError):
        os.kill(process, signal.SIGUSR1)


def show_stack_when_asked(log: IO[str]) -> None:
    with suppress(AttributeError):
        faulthandler.register(signal.SIGUSR1, log, all_threads=False)


def forbid_core_dumps() -> None:
    with suppress(ImportError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def pin(process: int, core: int) -> None:
    with suppress(OSError, AttributeError):
        os.sched_setaffinity(process, {core})


def signal_name(number: int) -> str:
    try:
        return f"{signal.Signals(number).name} ({signal.strsignal(number)})"
    except ValueError:
        return f"signal {number}"


def killed_from_outside(status: int) -> bool:
    return -status in (signal.SIGTERM, getattr(signal, "SIGKILL", None))


def reset_peak() -> int | None:
    """Hand free memory back, restart this process's high-water mark, and return its size."""
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
    try:
        Path("/proc/self/clear_refs").write_text("5")
    except OSError:
        return None
    return resident("VmRSS")


def resident(field: str) -> int | None:
    """This process's VmRSS or VmHWM in bytes. They count native allocations too."""
    with suppress(OSError):
        if found := re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text()):
            return int(found[1]) * 1024
    return None
