"""Writing files so that a reader sees all of one or none of it."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path


def replace(path: Path, data: bytes, *, private: bool = False) -> None:
    """Write `path`, leaving what was there if the write fails. A replaced file keeps its mode."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be renamed over
        path.write_bytes(data)
        return
    path = path.resolve()
    old = path.stat() if path.exists() and not private else None
    with _draft(path.parent, data, durable=True, private=private or bool(old)) as draft:
        if old:
            with suppress(OSError, AttributeError):  # only root can give a file away
                os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            with suppress(OSError):  # not every file system has modes
                draft.chmod(old.st_mode)
        draft.replace(path)


def create(folder: Path, names: Iterable[str], data: bytes, *, durable: bool = True) -> Path:
    """Write under the first name that is free. Nothing is overwritten, even in a race."""
    with _draft(folder, data, durable) as draft:
        for name in names:
            path = folder / name
            try:
                _claim(draft, path)
            except FileExistsError:
                continue
            return path
    raise FileExistsError(f"no free name in {folder}")


def _claim(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except FileExistsError:
        raise
    except OSError:  # a file system without hard links
        path.touch(exist_ok=False)
        draft.replace(path)


@contextmanager
def _draft(folder: Path, data: bytes, durable: bool, private: bool = False) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{secrets.token_hex(8)}.tmp"
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as stream:
            stream.write(data)
            stream.flush()
            if durable:
                os.fsync(stream.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)
