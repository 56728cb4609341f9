"""What the machine is, and what it has to spare."""

import math
import os
import platform
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import psutil

from bench.errors import InputError

_BYTES_PER_CELL = 24  # the harness's own peak, to generate a board and find its answer
CGROUP_ROOT = Path("/sys/fs/cgroup")
CGROUP_MEMBERSHIP = Path("/proc/self/cgroup")

_MEMORY_FILES = [  # the limit, the use, and the part of that use which the kernel can take back
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
]


def cores() -> int:
    """How many cores this process can use, within a container's quota if there is one."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([allowed or 1, *_cgroup_cores()])


def idlest_cores(count: int) -> set[int]:
    """Choose `count` cores that are not busy, or none if processes cannot be pinned here."""
    process = psutil.Process()
    if not hasattr(process, "cpu_affinity"):
        return set()
    load = dict(enumerate(psutil.cpu_percent(interval=0.02, percpu=True)))
    allowed = sorted(process.cpu_affinity(), key=lambda c: (load.get(c, 0) > 50, random.random()))
    return set(allowed[:count])


def free_bytes() -> int:
    """Memory that can still be had, within a container's limit if there is one."""
    return min([psutil.virtual_memory().available, *_cgroup_free_bytes()])


def boards_that_fit(cells: int) -> int:
    return free_bytes() // (cells * _BYTES_PER_CELL)


def require_room(cells: int) -> None:
    if not boards_that_fit(cells):
        needed, free = cells * _BYTES_PER_CELL, free_bytes()
        raise InputError(
            f"boards of {cells:,} cells need about {needed >> 20:,} MB, and only {free >> 20:,} MB "
            "are free. Choose fewer cells."
        )


def describe_machine() -> dict[str, str]:
    processor = platform.machine() if sys.platform == "linux" else platform.processor()
    with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
        processor = next(names, processor)
    return {
        "processor": processor,
        "cores": str(cores()),
        "memory": f"{psutil.virtual_memory().total / 2**30:.0f} GB",
        "system": f"{platform.system()} {platform.machine()}",
    }


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for package in "ladderbench", "numpy", "numba", "scipy":
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def _cgroup_free_bytes() -> Iterator[int]:
    """The memory that is left under each cgroup limit that applies."""
    for group in _cgroups("memory"):
        for limit, use, cache in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # the other version, or a limit of "max"
                free = int((group / limit).read_text()) - int((group / use).read_text())
                with suppress(OSError, ValueError):
                    words = (group / "memory.stat").read_text().split()
                    free += int(words[words.index(cache) + 1])
                yield max(0, free)


def _cgroup_cores() -> Iterator[int]:
    for group in _cgroups("cpu"):
        for files in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
            with suppress(OSError, ValueError):
                quota, period = (int(n) for f in files for n in (group / f).read_text().split())
                if quota > 0:
                    yield max(1, math.floor(quota / period))


def _cgroups(controller: str) -> Iterator[Path]:
    """This process's group and those above it, since a limit on any of them applies."""
    yield from (CGROUP_ROOT, CGROUP_ROOT / controller)
    with suppress(OSError, ValueError):
        for line in CGROUP_MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (CGROUP_ROOT / controllers / group for group in [own, *own.parents])
