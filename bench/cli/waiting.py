"""Long work: its progress on stderr, and Ctrl-C that is heard at once."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Self, TypeVar

from bench.cli import output

_Value = TypeVar("_Value")


def interruptibly(work: Callable[[], _Value]) -> _Value:
    """Do `work` in another thread, since compiled code does not stop for a signal.

    On Ctrl-C the thread is abandoned, and further presses are ignored while the command winds up.
    """
    future: Future[_Value] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    try:
        threading.Thread(target=run, daemon=True).start()
        while not future.done():
            wait([future], timeout=0.2)  # with a timeout, in case the signal reaches another thread
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        raise
    return future.result()


class Display:
    """A progress bar in a terminal, and a line for each step anywhere else."""

    def __enter__(self) -> Self:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        self._live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._open = True
        self._bar = Progress(
            BarColumn(bar_width=20),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=Console(stderr=True),
            refresh_per_second=4,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task("starting", total=1.001)
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._open = False
        if self._live:
            self._bar.stop()

    def show(self, doing: str, done: float) -> None:
        self._bar.update(self._task, description=doing, completed=done)

    def step(self, finished: str) -> None:
        if self._open and not self._live:
            output.note(finished)
