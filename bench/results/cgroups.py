"""A container's limits on memory and processors, from Linux's control groups, v1 or v2."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

ROOT = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")

_MEMORY_FILES = [  # the limit, the use, and the part of that use which the kernel can take back
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
]


def free_bytes() -> Iterator[int]:
    """What is left under each limit that applies."""
    for group in _groups("memory"):
        for limit, use, cache in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # the other version, or a limit of "max"
                free = int((group / limit).read_text()) - int((group / use).read_text())
                with suppress(OSError, ValueError):
                    words = (group / "memory.stat").read_text().split()
                    free += int(words[words.index(cache) + 1])
                yield max(0, free)


def core_quotas() -> Iterator[int]:
    for group in _groups("cpu"):
        for files in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
            with suppress(OSError, ValueError):
                quota, period = (int(n) for f in files for n in (group / f).read_text().split())
                if quota > 0:
                    yield max(1, math.floor(quota / period))


def _groups(controller: str) -> Iterator[Path]:
    """This process's group and those above it, since a limit on any of them applies."""
    yield from (ROOT, ROOT / controller)
    with suppress(OSError, ValueError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (ROOT / controllers / group for group in [own, *own.parents])
