"""A program's runner: one process for each board, with the board on standard input."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from bench.results.schema import Mode
from bench.runners import build, judge, posix
from bench.runners.build import Build
from bench.runners.interface import CannotRun, Fault, Limits, Outcome, Solver, Startup
from bench.runners.workspace import Workspace
from generators import Batch, Board, text

_UNKNOWN_RUNTIME = (1, 256)  # the seconds and MB allowed on top for a --command
_SANITIZED_MARGIN = 4
_SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:alloc_dealloc_mismatch=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


@dataclass
class Program:
    """A program's builds, which all its runners share."""

    workspace: Workspace
    builds: dict[Mode, Build]

    @staticmethod
    def of(solver: Solver, workspace: Workspace) -> "Program":
        if solver.kind == "command":
            return Program(workspace, {"program": build.from_command(solver.target, workspace)})
        plain, checked = build.from_source(Path(solver.target), workspace)
        program = Program(workspace, {"program": plain})
        if checked:
            program.builds["sanitized"] = replace(checked, env=_SANITIZER_OPTIONS)
        return program

    @cached_property
    def empty(self) -> Build | None:
        language = self.builds["program"].language
        return build.empty_program(language, self.workspace) if language else None


class ProgramRunner:
    max_cells: int | None = None

    def __init__(self, program: Program, limits: Limits) -> None:
        self._program, self.limits = program, limits
        self.modes = tuple(program.builds)
        self._launchers: dict[Path, _Launcher] = {}

    def answer(self, batch: Batch, mode: Mode) -> Outcome:
        used = self._program.builds[mode]
        answers, took, peak, fault = [], 0.0, 0, None
        for at, board in enumerate(batch):
            if mode == "sanitized":  # it gives no answers: the plain build's are the ones judged
                ending, _, _ = self._run(used, board, self.limits.widened(_SANITIZED_MARGIN))
                found: int | Fault | None = judge.sanitized(ending, used)
            else:
                ending, seconds, megabytes = self._run(used, board, self.limits)
                found = judge.plain(ending, used, seconds, megabytes)
            if isinstance(found, Fault):
                fault = replace(found, at=at)
                break
            answers += [] if found is None else [found]
            took, peak = took + ending.seconds, max(peak, ending.peak_bytes)
        return Outcome(np.array(answers, np.int64), fault, took, peak)

    def start_timing(self, rehearsal: Batch, core: int | None) -> Startup:
        self.stop()
        with suppress(CannotRun):
            if empty := self._program.empty:
                endings = [self._run(empty, rehearsal[0], self.limits)[0] for _ in range(3)]
                return Startup(min(ending.seconds for ending in endings))
        return Startup()

    def time(self, batch: Batch, mode: Mode, seconds: float, *, weigh: bool = False) -> Outcome:
        return self.answer(batch, mode)

    def twin(self, limits: Limits | None = None) -> "ProgramRunner":
        return ProgramRunner(self._program, limits or self.limits)

    def stop(self) -> None:
        while self._launchers:
            self._launchers.popitem()[1].stop()

    def _run(self, used: Build, board: Board, limits: Limits) -> tuple[judge.Ending, float, int]:
        """How the run ended, and the limits that it had."""
        language = used.language
        more_seconds, more_megabytes = (
            (language.more_seconds, language.more_megabytes) if language else _UNKNOWN_RUNTIME
        )
        seconds = limits.seconds(board.cells) + more_seconds * limits.margin
        megabytes = limits.megabytes(board.cells)
        command = [w.replace("{memory}", str(megabytes)) if language else w for w in used.command]
        if used.folder not in self._launchers:
            self._launchers[used.folder] = _Launcher(used, self._program.workspace)
        try:
            ending = self._launchers[used.folder].run(
                command, board, seconds, megabytes + more_megabytes
            )
        except (BrokenPipeError, msgspec.DecodeError):  # the launcher itself was killed
            self.stop()
            ending = judge.Ending(status=-9, limit=None)
        return ending, seconds, megabytes


class _Launcher:
    """The harness's end of launcher.py, and the scratch folder that its runs use."""

    def __init__(self, used: Build, workspace: Workspace) -> None:
        self._template, self._folder = used.folder, workspace.folder()
        self._workspace = workspace
        self._built = {path.name for path in used.folder.iterdir()}
        self._process = workspace.spawn(
            [sys.executable, "-I", "-S", Path(__file__).with_name("launcher.py")],
            {**build.clean_environment(), **used.env, "HOME": str(self._folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def run(self, command: list[str], board: Board, seconds: float, megabytes: int) -> judge.Ending:
        self._tidy()
        (self._folder / "input.txt").write_text(text.write(board))
        request = json.dumps([str(self._folder), command, seconds, megabytes << 20])
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(request.encode() + b"\n")
        self._process.stdin.flush()
        return msgspec.json.decode(self._process.stdout.readline(), type=judge.Ending)

    def stop(self) -> None:
        posix.signal_group(self._process.pid, "SIGKILL")
        self._process.communicate()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _tidy(self) -> None:
        """Leave the build in the folder, and nothing that the last run wrote."""
        with suppress(OSError):
            (self._folder / "input.txt").unlink(missing_ok=True)
            if {path.name for path in self._folder.iterdir()} == self._built:
                return
        shutil.rmtree(self._folder, ignore_errors=True)
        with self._workspace.held_open():
            shutil.copytree(self._template, self._folder, dirs_exist_ok=True)
