"""The launcher for screening Python programs: it forks in place of starting a new interpreter."""

import atexit
import gc
import importlib
import os
import signal
import sys
import threading
import traceback
from pathlib import Path
from types import ModuleType

_POPULAR = ["bisect", "collections", "copy", "heapq", "math", "queue", "random", "string", "typing"]


def _fork(command: list[str], out: int, err: int) -> int:
    if child := os.fork():
        return child
    status = 1
    try:
        os.setpgid(0, 0)
        signal.set_wakeup_fd(-1)
        for source, standard in (os.open(".stdin", os.O_RDONLY), 0), (out, 1), (err, 2):
            os.dup2(source, standard)
        sys.stdin = open(0, closefd=False)  # noqa: SIM115
        status = _run(Path(command[0]))
    finally:
        os._exit(status)


def _run(script: Path) -> int:
    """Do as the interpreter does with a script, up to its exit status."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__, sys.argv, sys.path[0] = script.name, [script.name], str(Path.cwd())
    status = 0
    try:
        exec(compile(script.read_bytes(), script, "exec"), vars(main))
    except SystemExit as leaving:
        status = 0 if leaving.code in (None, 0) else 1
    except BaseException:
        traceback.print_exc(limit=-20)
        status = 1
    for thread in threading.enumerate():
        if thread is not threading.current_thread() and not thread.daemon:
            thread.join()
    atexit._run_exitfuncs()
    vars(main).clear()  # closes the files that it left open
    sys.stdout.flush()
    sys.stderr.flush()
    return status


if __name__ == "__main__":
    launcher, *_ = map(importlib.import_module, ["launcher", *_POPULAR])
    gc.freeze()
    launcher.serve(_fork)
