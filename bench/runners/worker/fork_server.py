"""A process that has loaded libraries but no solver, and forks workers. That is far quicker.

Its standard input is a socket. Each request is one pickled message, and so is each reply.
"""

import gc
import os
import pickle
import socket
import sys
from contextlib import suppress
from importlib import import_module

from bench.runners.worker import serve
from bench.system import landlock

_MOST_REQUEST_BYTES = 2**17


def main() -> None:
    with socket.socket(fileno=os.dup(0)) as harness:
        while True:
            message, pipes, _, _ = socket.recv_fds(harness, _MOST_REQUEST_BYTES, 2)
            request, *arguments = pickle.loads(message)
            reply = None
            if request == "import":
                _import(*arguments)
            elif request == "load Landlock":
                landlock.version()
            elif request == "poll":
                ended, status = os.waitpid(arguments[0], os.WNOHANG)
                reply = os.waitstatus_to_exitcode(status) if ended else None
            elif not (reply := os.fork()):
                harness.close()
                _become_a_worker(pipes, *arguments)
            for pipe in pipes:
                os.close(pipe)
            harness.send(pickle.dumps(reply))


def _import(names: list[str]) -> None:
    had_numba = "numba" in sys.modules
    gc.disable()  # which makes the imports a sixth quicker
    for name in names:
        with suppress(Exception):
            import_module(name)
    if "numba" in sys.modules and not had_numba:
        from numba.core.registry import cpu_target

        cpu_target.target_context.refresh()  # or each fork would fill these tables again
    gc.freeze()
    gc.enable()


def _become_a_worker(pipes: list[int], folder: str, working_folder: str) -> None:
    try:
        os.setsid()
        os.chdir(working_folder)
        for standard, pipe in enumerate(pipes):
            os.dup2(pipe, standard)
            os.close(pipe)
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()
        serve.main(folder)
    finally:
        os._exit(1)
