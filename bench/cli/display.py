"""A job in the terminal: progress on stderr while it runs, and its result on stdout."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bench.cli import output
from bench.errors import InputError
from bench.progress import COMPILING, Progress

if TYPE_CHECKING:
    from bench.results import schema


def show_job(command: str, solvers: Sequence[str], options: Mapping[str, Any]) -> int:
    """Run a job of `bench.api`, print what it finished, and return the exit status."""
    from bench import api
    from bench.runners.interface import CannotRun

    display = _Display()
    trouble, cause = "", None
    try:
        result = getattr(api, command)(*solvers, **options, save=True, _progress=display)
    except api.Interrupted as interruption:
        result = interruption.result
    except api.Stopped as stop:
        result, trouble, cause = stop.result, str(stop), stop.__cause__
    if result.solvers:
        display.finish(result, options.get("full", False))
    if cause and not isinstance(cause, OSError | MemoryError | InputError | CannotRun):
        raise cause  # a bug of ours, which needs its traceback
    if trouble:
        output.error(trouble)
    return 2 if trouble else int(result.exit_status)


class _Display(Progress):
    """A live view in a terminal, and nothing anywhere else."""

    def __init__(self) -> None:
        self.arguments = sys.argv[1:]
        self._open, self._started, self._told_of_compiling = True, False, False
        self._shown = ""  # how the report begins, if that is on the screen already
        self._later: list[str] = []
        self._saved: Path | None = None
        self._view = None
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            from bench.cli.live import LiveView

            self._view = LiveView()

    def show(self, doing: str, done: float) -> None:
        self._started = True
        if self._view and self._open:
            self._view.doing = doing
            self._view.countdown.reach(done)
            self._view.start()

    def expect(self, seconds: float, at_least: float = 0) -> None:
        if self._view:
            self._view.countdown.expect(seconds, at_least)

    def timings(self, so_far: Callable[[], "schema.Result"]) -> None:
        from bench.report.formats import terminal
        from bench.report.summary import summary_table

        if self._view and (table := summary_table(so_far(), final=False)):
            self._view.above = terminal.render_blocks([table], *output.style()) + "\n"

    def note(self, text: str) -> None:
        if self._started:
            self._later.append(text)
        else:
            output.note(text)

    def saved(self, path: Path) -> None:
        self._saved = path

    def compiling(self) -> None:
        if self._open and not self._told_of_compiling:
            self._told_of_compiling = True
            if self._view:
                self._view.above = COMPILING
            else:
                output.note(COMPILING)

    def counterexamples(self, result: "schema.Result") -> None:
        from bench.report.document import first_counterexample
        from bench.report.formats import terminal

        if self._view:
            self._view.stop()
        self._shown = terminal.render_blocks([first_counterexample(result)], *output.style())
        output.write(self._shown)

    def finish(self, result: "schema.Result", full: bool) -> None:
        from bench.report.formats import terminal

        for text in self._later:
            output.note(text)
        footer = _footer(result, self._saved, full) if self._saved else ""
        report = terminal.render(result, *output.style(), full=full, footer=footer)
        output.write(report.removeprefix(self._shown))

    def close(self) -> None:
        self._open = False
        if self._view:
            self._view.stop()


def _footer(result: "schema.Result", saved: Path, full: bool) -> str:
    """Where the result is, and what to try next."""
    from bench.report.blocks import command_line, solver_arguments

    footer = f"Saved as result {int(saved.stem)}."
    if not full and result.timings:
        footer += " Intervals: ladderbench report --full"
    elif not full and result.study != "worst":
        footer += " For everything: ladderbench report --full"
    own = [s for s in result.solvers if s.source and s.name != result.baseline]
    if result.timings and len(own) == 1 and own[0].verdict == "ok" and own[0].form != "command":
        command = command_line("ladderbench", "profile", *solver_arguments(own[0]))
        footer += f"\nTo see where the time goes: {command}"
    return footer
