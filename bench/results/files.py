"""Writing files so that a reader sees all of one or none of it."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def replace(path: Path, data: bytes) -> None:
    """Write `path`, leaving what was there if the write fails."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be renamed over
        path.write_bytes(data)
        return
    path = path.resolve()
    with _draft(path.parent, data, durable=True) as draft:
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
def _draft(folder: Path, data: bytes, durable: bool) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{secrets.token_hex(8)}.tmp"
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            if durable:
                os.fsync(stream.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)
