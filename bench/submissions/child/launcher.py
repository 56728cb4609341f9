"""A small POSIX script that runs programs under limits, one JSON request a line.

It is a process apart because a child's peak memory starts at its parent's size, and because as a
subreaper it inherits whatever a program leaves running. It imports little, to stay small.

Given a command as its arguments, it sets the limits and runs that command. The warm servers beside
this file start so, and then answer the same requests themselves.
"""

import ctypes
import json
import os
import resource
import select
import signal
import sys
from contextlib import suppress
from time import perf_counter

MOST_OUTPUT = 2**20
_KEPT = 2**15
_MOST_FILE_BYTES = 64 * 2**20
_STACK_BYTES = 256 * 2**20  # judges allow deep recursion
_POLL_SECONDS = 0.02
_PR_SET_CHILD_SUBREAPER = 36
_STDIN = ".stdin"


def _spawn(command: list[str], out: int, err: int) -> int:
    redirections = [
        (os.POSIX_SPAWN_OPEN, 0, _STDIN, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, out, 1),
        (os.POSIX_SPAWN_DUP2, err, 2),
    ]
    return os.posix_spawn(
        command[0],
        command,
        os.environ,
        file_actions=redirections,
        setpgroup=0,
        setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],
    )


def _run(
    command: list[str], seconds: float, most_bytes: int, child_ended: int
) -> dict[str, object]:
    (out, out_end), (err, err_end) = os.pipe(), os.pipe()
    output = {out: b"", err: b""}
    began = perf_counter()
    child = _spawn(command, out_end, err_end)

    def read(pipe: int) -> None:
        output[pipe] += os.read(pipe, 2**16)
        if pipe == err and len(output[err]) > 2 * _KEPT:  # chatter on stderr is no fault
            output[err] = output[err][:_KEPT] + output[err][-_KEPT:]

    limit, peak, next_look = None, 0, began + 3 * _POLL_SECONDS
    while True:
        wait = min(_POLL_SECONDS, max(0.001, began + seconds - perf_counter()))
        ready = select.select([child_ended, out, err], [], [], wait)[0]
        now = perf_counter()
        if child_ended in ready:
            os.read(child_ended, 4096)
        for pipe in output.keys() & ready:
            read(pipe)
        ended, status, usage = os.wait4(child, os.WNOHANG)
        if ended:
            break
        if now > next_look:
            peak, next_look = max(peak, sum(_descendants().values())), now + _POLL_SECONDS
        if peak > most_bytes or now - began > seconds or len(output[out]) > MOST_OUTPUT:
            limit = "timeout" if now - began > seconds else None
            os.kill(child, signal.SIGKILL)
            _, status, usage = os.wait4(child, 0)
            break

    _kill_leftovers(child)
    for _ in range(32):  # what is still in the pipes; bounded, in case a writer has escaped
        for pipe in select.select([out, err], [], [], 0)[0]:
            read(pipe)
    for pipe in out, out_end, err, err_end:
        os.close(pipe)
    peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    if peak > most_bytes:
        limit = "memory"
    elif len(output[out]) > MOST_OUTPUT:
        limit = "output"
    return {
        "status": os.waitstatus_to_exitcode(status),
        "limit": limit,
        "seconds": now - began,
        "peak_bytes": peak,
        "stdout": output[out][:MOST_OUTPUT].decode(errors="replace"),
        "stderr": output[err].decode(errors="replace"),
    }


def _descendants() -> dict[int, int]:
    """The resident bytes of every process below this one."""
    parents, sizes = {}, {}
    with suppress(OSError):
        for name in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
                fields = stat.read().rpartition(b")")[2].split()
                sizes[int(name)] = int(fields[21]) * resource.getpagesize()
                parents[int(name)] = int(fields[1])
    family = [os.getpid()]
    for member in family:
        family += [process for process, parent in parents.items() if parent == member]
    return {process: sizes[process] for process in family[1:]}


def _kill_leftovers(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:  # a child lives on
                for process in _descendants():
                    with suppress(OSError):
                        os.kill(process, signal.SIGKILL)


def _set_limits() -> None:
    for which, most in [
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_FSIZE, _MOST_FILE_BYTES),
        (resource.RLIMIT_STACK, _STACK_BYTES),
    ]:
        hard = resource.getrlimit(which)[1]
        allowed = most if hard == resource.RLIM_INFINITY else min(most, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(which, (allowed, hard))


def _serve() -> None:
    with suppress(AttributeError):
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    child_ended, wake = os.pipe()  # waiting on a pipe, unlike polling, sees the end at once
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    print("ready", flush=True)
    for line in sys.stdin:
        folder, command, seconds, most_bytes = json.loads(line)
        os.chdir(folder)
        try:
            reply = _run(command, seconds, most_bytes, child_ended)
        except OSError as error:
            reply = {"status": 0, "limit": "start", "stderr": f"{command[0]}: {error.strerror}"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _set_limits()
    if sys.argv[1:]:
        sys.exit(os.spawnvp(os.P_WAIT, sys.argv[1], sys.argv[1:]))  # with a peak of its own
    _serve()
