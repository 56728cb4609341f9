"""Landlock, with which a Linux thread gives up rights for itself and for all that it starts."""

import ctypes
import os
import stat
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

COVERS_TCP = 4  # the first version that does, in Linux 6.7

_CAPABILITIES_V3, _CAP_DAC_OVERRIDE = 0x20080522, 1 << 1
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Rules:
    """All that a confined process may reach. A folder's rule covers everything below it."""

    writable: tuple[Path, ...]
    readable: tuple[Path, ...]
    listable: tuple[Path, ...] = ()  # the names in these can be seen, but not the files' contents


@cache
def version() -> int:
    """The kernel's version of Landlock, or 0 if it has none."""
    if sys.platform != "linux":
        return 0
    from py_landlock import LandlockError, get_abi_version

    with suppress(LandlockError):
        return int(get_abi_version())
    return 0


def confine(rules: Rules) -> None:
    """Hold this thread to the rules for good. It can no longer use TCP or signal outsiders."""
    import py_landlock as kernel
    from py_landlock import AccessFs, abi, prctl

    read = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE
    # The harness works in these folders too, and a symbolic link or a pipe there could lead it to
    # write elsewhere, or to wait for ever.
    write = read | AccessFs.WRITE_FILE | AccessFs.TRUNCATE | AccessFs.REFER | AccessFs.MAKE_SOCK
    write |= AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
    of_a_file = AccessFs.READ_FILE | AccessFs.EXECUTE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
    grants = (rules.writable, write), (rules.readable, read), (rules.listable, AccessFs.READ_DIR)

    level = kernel.ABIVersion(version())  # an older kernel enforces the rights that it knows
    known = abi.get_supported_fs(level)
    handled = kernel.RulesetAttr(
        known, abi.get_supported_net(level), abi.get_supported_scope(level)
    )
    ruleset = kernel.create_ruleset(handled)
    try:
        for path, rights in ((path, rights) for paths, rights in grants for path in paths):
            with suppress(OSError), _opened(path) as place:  # it may not be there
                is_a_folder = stat.S_ISDIR(os.fstat(place).st_mode)
                if allowed := rights & known & (rights if is_a_folder else of_a_file):
                    kernel.add_rule(ruleset, kernel.PathBeneathAttr(allowed, place))
        prctl.set_no_new_privs()
        kernel.restrict_self(ruleset, None)
    finally:
        os.close(ruleset)
    _drop_capabilities()


def _drop_capabilities() -> None:
    """Give up root's capabilities but for file access, or it could read others' environments."""
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)()
    libc = ctypes.CDLL(None)
    libc.capget(header, sets)
    kept = sets[0] & _CAP_DAC_OVERRIDE
    libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept))


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_PATH)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def call_confined(rules: Rules, start: Callable[[], _Value]) -> _Value:
    """Call `start` in a short-lived confined thread, so that the process it starts is confined."""

    def confined() -> _Value:
        confine(rules)
        return start()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(confined).result()
