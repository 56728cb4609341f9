"""A script that outlives the harness just long enough to clear up after it.

It waits for a byte, or for its standard input to close, as it does even after SIGKILL. It then
kills every process that bears the job's mark or has its TMPDIR in the scratch folder, with their
descendants, and removes the folder.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress

import psutil


def _belongs(process: psutil.Process, folder: str, mark: int) -> bool:
    if sys.platform == "linux" and process.rlimit(psutil.RLIMIT_LOCKS)[0] == mark:
        return process.status() != psutil.STATUS_ZOMBIE
    return process.environ().get("TMPDIR", "").startswith(folder)


def _kill_users_of(folder: str, mark: int) -> bool:
    doomed = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if _belongs(process, folder, mark):
                doomed |= {process, *process.children(recursive=True)}
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
    return bool(doomed)


def clear_up(folder: str, mark: int) -> None:
    for _ in range(100):  # again and again, since a process may fork as it is killed
        if not _kill_users_of(folder, mark):
            break
    for _ in range(3):  # an abandoned thread may write one last file
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    for name in signal.SIGINT, signal.SIGTERM:
        signal.signal(name, signal.SIG_IGN)
    sys.stdin.buffer.read(1)
    clear_up(sys.argv[1], int(sys.argv[2]))
    os._exit(0)  # the harness is waiting, and there is nothing left to tidy
