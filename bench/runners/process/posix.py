"""The calls that need POSIX or Linux. Each does nothing, or returns None, elsewhere."""

import ctypes
import faulthandler
import os
import re
import signal
import sys
from collections.abc import Set
from contextlib import suppress
from pathlib import Path
from typing import IO

if sys.platform != "win32":
    import resource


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
    if sys.platform != "win32":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def system_limit(name: str) -> int | None:
    """What `ulimit` leaves of a resource such as "AS" or "STACK", if it sets any limit."""
    if sys.platform == "win32":
        return None
    soft, hard = resource.getrlimit(getattr(resource, f"RLIMIT_{name}"))
    limit = hard if name == "STACK" else soft  # the launcher raises the stack as far as it may
    return None if limit == resource.RLIM_INFINITY else limit


def waits() -> int | None:
    """How often this process has given up the core to wait for something."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw if sys.platform == "linux" else None


def interrupt_after(seconds: float) -> None:
    """Raise KeyboardInterrupt in this process after so much processor time. 0 cancels that."""
    with suppress(AttributeError):
        signal.signal(signal.SIGPROF, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_PROF, seconds)


def pin(process: int, cores: Set[int]) -> None:
    """Hold a process to these cores, with every thread and child that it has or will have."""
    with suppress(OSError, AttributeError):
        for thread in Path(f"/proc/{process}/task").iterdir() if cores else []:
            with suppress(OSError):  # it has just ended
                os.sched_setaffinity(int(thread.name), cores)
                for child in (thread / "children").read_text().split():
                    pin(int(child), cores)


def ending(status: int) -> tuple[str, str]:
    """How a process ended: in a word or two, and as the rest of a sentence."""
    if status >= 0:
        return f"exited ({status})", f"exited ({status})"
    try:
        name = signal.Signals(-status).name
    except ValueError:
        return f"signal {-status}", f"was killed by signal {-status}"
    return name, f"was killed by {name} ({signal.strsignal(-status)})"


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
