"""Runs programs under limits on Windows, answering the same requests as launcher.py."""

import json
import os
import runpy
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from time import perf_counter
from types import SimpleNamespace
from typing import IO

system = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "system/windows.py")))

_MOST_OUTPUT, _MOST_CHATTER, _KEPT = 2**20, 64 * 2**20, 2**15
_POLL_SECONDS = 0.02


def _run(
    command: list[str], seconds: float, most_bytes: int, out: IO[bytes], err: IO[bytes]
) -> dict[str, object]:
    with Path(".stdin").open("rb") as given:
        began = perf_counter()
        child = system.spawn(command, os.environ, stdin=given, stdout=out, stderr=err)
    limit, peak = None, 0
    while limit is None and child.returncode is None:
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL_SECONDS)
        took = perf_counter() - began
        peak = max(peak, system.memory(child._handle)[0] + system.bytes_of_descendants(child.pid))
        if peak > most_bytes:
            limit = "memory"
        elif out.tell() > _MOST_OUTPUT or err.tell() > _MOST_CHATTER:
            limit = "output"
        elif took > seconds and child.returncode is None:
            limit = "timeout"
    system.release([child])
    said = _read(err, _MOST_CHATTER)
    return {
        "status": child.returncode,
        "limit": limit,
        "seconds": took,
        "peak_bytes": peak,
        "stdout": _read(out, _MOST_OUTPUT),
        "stderr": said if len(said) < 2 * _KEPT else said[:_KEPT] + said[-_KEPT:],
    }


def _read(file: IO[bytes], most: int) -> str:
    file.seek(0)
    return file.read(most).decode(errors="replace").replace("\r\n", "\n")


def main() -> None:
    system.forbid_core_dumps()
    print("ready", flush=True)
    for line in sys.stdin:
        folder, command, seconds, most_bytes = json.loads(line)
        os.chdir(folder)
        try:
            with TemporaryFile(buffering=0) as out, TemporaryFile(buffering=0) as err:
                reply = _run(command, seconds, most_bytes, out, err)
        except OSError as error:
            reply = {"status": 0, "limit": "start", "stderr": f"{command[0]}: {error.strerror}"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
