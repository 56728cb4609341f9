"""What a terminal shows while a job runs: a run's table so far, above one progress bar."""

import shutil

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from bench.formatting import one_line
from bench.progress import Countdown

_BAR_WIDTH = 20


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
