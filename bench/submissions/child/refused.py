"""Run a command under ptrace, and print each thing that the kernel refuses it, on standard error.

A program may ignore a refusal and fail later, as C does when it writes to a file that did not open.
Nothing in its output then shows that the sandbox was the cause. This needs Linux 5.3.
"""

import ctypes
import errno
import os
import signal
import struct
import sys
from contextlib import suppress

_TRACE_ME, _RUN_TO_A_CALL, _SET_OPTIONS, _GET_CALL = 0, 24, 0x4200, 0x420E
_FOLLOW_CHILDREN_AND_MARK_CALLS = 0x10001F
_ALL_THREADS = 0x40000000
_AT_A_CALL = signal.SIGTRAP | 0x80
_WORKING_FOLDER = 2**32 - 100  # AT_FDCWD, which in a JVM is also an address in the heap
_ENTRY, _EXIT = 1, 2
_INTERNET = (struct.pack("H", 2), struct.pack("H", 10))  # how an address of IPv4 or IPv6 begins

_ptrace = ctypes.CDLL(None).ptrace
_ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_void_p, ctypes.c_void_p]


def _subject(thread: int, arguments: tuple[int, ...]) -> str:
    """A call has its path or its address in one of its first two arguments."""
    for address in (each for each in arguments if each & 0xFFFFFFFF != _WORKING_FOLDER):
        with suppress(OSError, ValueError), open(f"/proc/{thread}/mem", "rb", 0) as memory:
            memory.seek(address)
            content = memory.read(1024)
            if content.startswith(_INTERNET):
                return "a network connection"
            return os.fsdecode(content.partition(b"\0")[0])
    return ""


def _trace(program: int) -> None:
    call, arguments = ctypes.create_string_buffer(88), {}
    os.waitpid(program, 0)  # it stops as it starts
    _ptrace(_SET_OPTIONS, program, None, _FOLLOW_CHILDREN_AND_MARK_CALLS)
    _ptrace(_RUN_TO_A_CALL, program, None, 0)
    while True:
        thread, status = os.waitpid(-1, _ALL_THREADS)
        stop = os.WSTOPSIG(status) if os.WIFSTOPPED(status) else 0
        if stop == _AT_A_CALL:
            _ptrace(_GET_CALL, thread, len(call), call)
            if call.raw[0] == _ENTRY:
                arguments[thread] = struct.unpack_from("QQ", call, 32)
            elif call.raw[0] == _EXIT and struct.unpack_from("q", call, 24)[0] == -errno.EACCES:
                print(_subject(thread, arguments.get(thread, ())), file=sys.stderr, flush=True)
        if not stop and thread == program:
            return
        is_ours = stop in (_AT_A_CALL, signal.SIGTRAP, signal.SIGSTOP)
        _ptrace(_RUN_TO_A_CALL, thread, None, 0 if is_ours else stop)


def main(command: list[str]) -> None:
    if program := os.fork():
        with suppress(ChildProcessError):  # tracing is forbidden here
            _trace(program)
    elif _ptrace(_TRACE_ME, 0, None, None) == 0:
        for standard in 1, 2:
            os.dup2(os.open(os.devnull, os.O_WRONLY), standard)
        os.execv(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
