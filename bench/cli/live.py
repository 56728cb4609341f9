"""What a terminal shows while a job runs: a run's table so far, above one progress bar."""

import math
import shutil
from collections.abc import Callable
from time import monotonic

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from bench.formatting import one_line

_BAR_WIDTH = 20


class Countdown:
    """Turns changing estimates of the time left into a share that is done, which never falls."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock, self._began = clock, clock()
        self._looked, self._ends, self._at_least = self._began, math.inf, 0.0
        self._done = 0.0

    def expect(self, seconds: float, at_least: float = 0) -> None:
        self._ends, self._at_least = self._clock() + seconds, at_least

    def reach(self, done: float) -> None:
        """Set the share of the current step, for a job that has given no estimate."""
        if self._ends == math.inf:
            self._done = done

    def read(self) -> tuple[float, str]:
        """The share that is done, and the time that is left, or else the time that has passed."""
        then, self._looked = self._looked, self._clock()
        if self._ends == math.inf:
            return self._done, f"{self._looked - self._began:.0f} s"
        left, step = max(self._ends - self._looked, self._at_least, 1), self._looked - then
        self._done += (1 - self._done) * step / (step + left)
        return self._done, f"about {left:.0f} s left"


class LiveView:
    """It is drawn on stderr, and leaves nothing behind."""

    def __init__(self) -> None:
        self.countdown = Countdown()
        self.doing, self.above = "starting", ""
        self._live = Live(
            console=Console(stderr=True),
            get_renderable=self._draw,
            refresh_per_second=4,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def start(self) -> None:
        self._live.start()

    def stop(self) -> None:
        self._live.stop()

    def _draw(self) -> RenderableType:
        done, time = self.countdown.read()
        bar = Table.grid(padding=(0, 1))
        bar.add_row(
            ProgressBar(1.001, done, width=_BAR_WIDTH),
            Text(time, no_wrap=True),
            Text(one_line(self.doing), "dim", no_wrap=True, overflow="crop"),
        )
        lines = self.above.splitlines()[: max(0, shutil.get_terminal_size().lines - 2)]
        return Group(*(Text.from_ansi(line, no_wrap=True, overflow="crop") for line in lines), bar)
