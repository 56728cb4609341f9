"""The harness's end of a worker: send a request, and watch the limits until the reply comes."""

import os
import pickle
import queue
import re
import shutil
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import IO, Any

import psutil

from bench.results import machine
from bench.results.schema import Verdict
from bench.runners import posix
from bench.runners.interface import Fault
from bench.runners.loading import is_harness
from bench.runners.workspace import Workspace
from bench.wording import clipped

_POLL_SECONDS = 0.025
_MOST_SECONDS_COMPILING = 120
_PROGRESS = struct.Struct("qq")  # the worker's board in hand, and its compilations under way
_THREAD_COUNTS = ["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
_BOOT = """
import sys
if sys.argv[1] not in sys.path: sys.path.insert(0, sys.argv[1])
from bench.runners.worker import main
main(sys.argv[2])
"""
_ENDED = object()


class WatchedWorker:
    def __init__(self, workspace: Workspace, threads: int) -> None:
        self._folder = workspace.folder()
        (self._folder / "progress").write_bytes(bytes(_PROGRESS.size))
        (self._folder / "stack").touch()
        env = {**os.environ, **dict.fromkeys(_THREAD_COUNTS, str(threads))}
        self._process = workspace.spawn(
            [sys.executable, "-P", "-c", _BOOT, Path(__file__).parents[2], self._folder],
            env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.pid = self._process.pid
        self._info = psutil.Process(self.pid)
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def ask(self, request: object, seconds: float, megabytes: int, *, grace: float = 0) -> Any:
        """The reply, or a Fault if the worker died or passed a limit.

        The clock starts again with each board, and the first has `grace` seconds more. Memory is
        what the worker gains while it works on this request. Neither counts while numba compiles.
        """
        data = pickle.dumps(request, protocol=5)
        with (self._folder / "progress").open("r+b", buffering=0) as progress:
            progress.write(struct.pack("q", 0))  # back to the first board
            before = self._resident() + 3 * len(data)  # the boards themselves are not its doing
            with suppress(OSError):  # if it is dead, the watch will say so
                assert self._process.stdin
                self._process.stdin.write(data)
                self._process.stdin.flush()
            return self._watch(progress, seconds, grace, before, megabytes)

    def _watch(
        self, progress: IO[bytes], seconds: float, grace: float, before: int, megabytes: int
    ) -> Any:
        began = now = monotonic()
        board, deadline, gained, resident = 0, began + seconds + grace, 0, before
        while True:
            reply = None
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=_POLL_SECONDS)
                if reply is not _ENDED:
                    return reply
            then, now = now, monotonic()
            progress.seek(0)
            at, compiling = _PROGRESS.unpack(progress.read(_PROGRESS.size))
            if at != board:
                board, deadline = at, now + seconds
            if reply is _ENDED or (self._process.poll() is not None and self._replies.empty()):
                return self._death(board)

            earlier, resident = resident, self._resident()
            if compiling and now - began < _MOST_SECONDS_COMPILING:
                deadline += now - then
            else:
                gained += resident - earlier
            if resident - before > 2**28 and machine.free_bytes() < 2**28:
                return Fault("memory", "it used all the memory that was free", at=board)
            if gained >= megabytes << 20:
                return self._over_a_limit("memory", f"it took more than {megabytes:,} MB", board)
            if now >= deadline:
                return self._over_a_limit("timeout", f"no answer within {seconds:.3g} s", board)

    def kill(self) -> None:
        posix.signal_group(self.pid, "SIGKILL")
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(Exception):  # the end of the pipe, or half a reply
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(_ENDED)

    def _resident(self) -> int:
        with suppress(psutil.Error):
            return self._info.memory_info().rss
        return 0

    def _over_a_limit(self, verdict: Verdict, what: str, board: int) -> Fault:
        """A fault that shows where the solver is now."""
        log = self._folder / "stack"
        log.write_bytes(b"")
        posix.ask_for_stack(self.pid)
        stack = ""
        for _ in range(20):
            sleep(0.01)
            stack, earlier = log.read_text(errors="replace"), stack
            if stack and stack == earlier:
                break
        return Fault(verdict, _at(what, stack), at=board)

    def _death(self, board: int) -> Fault:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode or 0
        how = f"was killed by {posix.signal_name(-status)}" if status < 0 else f"exited ({status})"
        log = (self._folder / "stack").read_text(errors="replace")
        detail = _at(f"its process {how}", log.partition("Fatal Python error")[2])
        return Fault("crash", detail, at=board, outside_cause=posix.killed_from_outside(status))


def _at(what: str, stack: str) -> str:
    """Add the solver's own frames from a faulthandler dump, outermost first."""
    frames = re.findall(r'^  File "(.*)", (line .*)$', stack, re.MULTILINE)
    own = [
        f'  File "{_unescaped(file)}", {line}'
        for file, line in frames[::-1]
        if not is_harness(file)
    ]
    return clipped("\n".join([what + ", at:" * bool(own), *own]))


def _unescaped(path: str) -> str:
    return re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), path)
