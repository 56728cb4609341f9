"""A program's runner: one process for each board, with the board on standard input."""

import re
import threading
from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from bench.results.schema import Mode
from bench.runners.interface import MOST_TOGETHER, CannotRun, Fault, Limits, Outcome, Startup, Trial
from bench.runners.process import posix
from bench.runners.process.workspace import Workspace
from bench.runners.program import build, drivers, judge, variants
from bench.runners.program.build import Build
from bench.runners.program.languages import Command
from bench.runners.program.launch import Ending, Launcher
from bench.runners.solver import Solver
from generators import Batch, Board
from generators.sites import BAEKJOON, SITES

_UNKNOWN_RUNTIME = (1, 256)  # the seconds and MB allowed on top for a --command
_SANITIZED_MARGIN = 4
_JUDGES_STACK = 256 * 2**20


@dataclass
class Program:
    """A program's builds, which all its runners share."""

    solver: Solver
    workspace: Workspace
    builds: dict[Mode, Build]
    screens: bool = True
    _headers: dict[Mode, Path] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @cached_property
    def empty(self) -> Build | None:
        source = self.builds["program"].source
        return build.empty_program(source, self.workspace) if source else None

    def headers(self, mode: Mode) -> Path:
        with self._lock:
            if mode not in self._headers:
                self._headers[mode] = variants.precompiled_headers(
                    self.builds[mode], self.workspace
                )
            return self._headers[mode]


class ProgramRunner:
    max_cells: int | None = None

    def __init__(self, program: Program, limits: Limits) -> None:
        self._program, self.limits = program, limits
        self._site = SITES[program.solver.site or BAEKJOON]
        self._plain = program.builds["program"]
        self._source = self._plain.source
        self.modes = tuple(program.builds)
        # The other sites give one process several boards, through a driver or in their text form.
        if self._site.name != BAEKJOON and (program.solver.driven or self._site.whole_programs):
            self.modes = (self.modes[0], "together", *self.modes[1:])
        self._launchers: dict[tuple[Path, bool], Launcher] = {}
        self._cores: Set[int] = frozenset()
        self._screen: Trial | None = None
        self._earlier: list[Board] = []  # those that last shared a process

    def answer(self, batch: Batch, mode: Mode) -> Outcome:
        if mode == "together":
            return self._answer_together(batch)
        answers: list[int] = []
        took, peak, fault = 0.0, 0, None
        for at, board in enumerate(batch):
            if mode == "sanitized":  # it gives no answers: the plain build's are the ones judged
                assert self._source
                limits = self.limits.scaled(_SANITIZED_MARGIN)
                ending = self._run(self._program.builds[mode], [board], limits)
                found: list[int] | Fault = judge.sanitized(ending, self._source) or []
            else:
                ending = self._run(self._plain, [board], self.limits)
                found = self._judged(ending, [board])
            if isinstance(found, Fault):
                fault = replace(found, at=at)
                break
            answers += found
            took, peak = took + ending.seconds, max(peak, ending.peak_bytes)
        return Outcome(np.array(answers, np.int64), fault, took, peak)

    def _answer_together(self, batch: Batch) -> Outcome:
        """Each process first gets the boards before its own, which may be of another size."""
        earlier = [Batch.from_boards([board]) for board in self._earlier]
        answers: list[int] = []
        fault, step = None, MOST_TOGETHER // 2
        while len(answers) < len(batch) and not fault:
            own = list(batch[len(answers) : len(answers) + step])
            boards = [*self._earlier, *own][-MOST_TOGETHER:]
            limits = self.limits.scaled(self.limits.margin * len(boards))
            found = self._judged(self._run(self._plain, boards, limits), boards)
            if not isinstance(found, Fault):
                answers += found[-len(own) :]
                self._earlier = boards
            elif len(own) > 1:
                step = 1  # to learn which of them is to blame
            else:
                fault = replace(found, at=len(answers))
        return Outcome(np.array(answers, np.int64), fault, earlier=earlier)

    def screen(self) -> Trial | None:
        if not (self._program.screens and self._source and self._source.language.warm):
            return None
        self._screen = self._screen or self.variants([self._source.text], "program")[0]
        return self._screen

    def stop_screening(self) -> None:
        self._program.screens = False

    def variants(self, sources: Sequence[str], mode: Mode) -> list[Trial | None]:
        source, workspace = self._source, self._program.workspace
        mode = mode if mode in self._program.builds else "program"
        used = self._program.builds[mode]
        commands: list[Command | None] = [None] * len(sources)
        if source and source.language.warm:
            commands = variants.for_a_server(source, sources, workspace)
        elif source and source.language.sanitize:
            commands = variants.in_one_program(
                used, self._program.headers(mode), sources, workspace
            )
        return [partial(self._trial, used, command) if command else None for command in commands]

    def machine_trouble(self, fault: Fault) -> str | None:
        memory, stack = posix.system_limit("AS"), posix.system_limit("STACK")
        if fault.verdict == "memory" and memory and memory < 2 * self.limits.megabytes(0) << 20:
            return f"the system limits memory to {memory >> 20:,} MB. See `ulimit -v`."
        try:
            empty = self._program.empty
        except CannotRun as error:
            return f"even an empty program cannot be built here:\n{error}"
        boards = [Board.from_jumps({})]
        if empty and ((ending := self._run(empty, boards, self.limits)).status or ending.limit):
            control = self._judged(ending, boards)
            assert isinstance(control, Fault)
            return f"even an empty program fails here: {control.detail}"
        if fault.cause == "SIGSEGV" and stack and stack < _JUDGES_STACK and fault.line is None:
            return (
                f"it crashed, perhaps because the system limits the stack to {stack >> 20} MB, "
                f"where a judge gives {_JUDGES_STACK >> 20}. See `ulimit -Hs`."
            )
        return None

    def remarks(self, board: Board) -> list[str]:
        if self._source is None or self._site.name != BAEKJOON:
            return []
        text, main = self._source.text, self._plain.main
        remarks = [self._plain.dialect.remark]
        if "." in main:
            remarks.append("Remove the package line before you submit it: the judge refuses one.")
        if main and (name := main.rpartition(".")[2]) != "Main":
            remarks.append(
                f"The judge starts a class called Main. Rename {name} before you submit it."
            )
        if library := re.search(r"(?m)^\s*(?:import|from)\s+(numpy|scipy|numba|pandas)\b", text):
            remarks.append(f"It imports {library[1]}, which the judge does not have.")
        if "input.txt" in text:
            with_file, without = (
                self._judged(self._run(self._plain, [board], self.limits, as_file=as_file), [board])
                for as_file in (True, False)
            )
            if with_file != without:
                remarks.append("It needs input.txt, but the judge gives only standard input.")
        return list(filter(None, remarks))

    def start_timing(self, warm_up: Batch, cores: Set[int]) -> Startup:
        self.stop()
        self._cores = cores
        with suppress(CannotRun):
            if empty := self._program.empty:
                return Startup(self._run(empty, [warm_up[0]], self.limits).seconds or None)
        return Startup()

    def time(self, batch: Batch, mode: Mode, seconds: float, *, weigh: bool = False) -> Outcome:
        return self.answer(batch, mode)

    def twin(self, limits: Limits | None = None) -> "ProgramRunner":
        return ProgramRunner(self._program, limits or self.limits)

    def stop(self) -> None:
        self._earlier = []
        while self._launchers:
            self._launchers.popitem()[1].stop()

    def _trial(self, used: Build, command: Command, board: Board, seconds: float) -> int | Fault:
        megabytes = self.limits.megabytes(board.cells) + self._allowance(self.limits)[1]
        launcher = self._launcher(used, warm=True)
        found = self._judged(
            launcher.run(command, self._input([board]), seconds, megabytes), [board]
        )
        return found if isinstance(found, Fault) else found[0]

    def _run(
        self, used: Build, boards: list[Board], limits: Limits, *, as_file: bool = True
    ) -> Ending:
        cells, (more_seconds, more_megabytes) = boards[0].cells, self._allowance(limits)
        return self._launcher(used).run(
            self._with_memory(used.command, cells) if used.source else used.command,
            self._input(boards),
            limits.seconds(cells) + more_seconds,
            limits.megabytes(cells) + more_megabytes,
            as_file=as_file,
        )

    def _judged(self, ending: Ending, boards: list[Board]) -> list[int] | Fault:
        seconds = self.limits.seconds(boards[0].cells) + self._allowance(self.limits)[0]
        limits = seconds, self.limits.megabytes(boards[0].cells)
        driven = self._program.solver.driven
        if driven and ending.status:
            ending.stdout = ""  # the driver's answers to earlier boards
        found = judge.answers(ending, self._source, limits, len(boards), self._site.divider)
        return drivers.explained(found) if driven and isinstance(found, Fault) else found

    def _input(self, boards: list[Board]) -> str:
        if self._program.solver.driven:
            return drivers.driver_input(self._site, boards)
        return self._site.write(boards)

    def _allowance(self, limits: Limits) -> tuple[float, int]:
        """The seconds and megabytes that the runtime gets on top of the limits."""
        seconds, megabytes = map(float, _UNKNOWN_RUNTIME)
        if self._source:
            language = self._source.language
            seconds = language.more_seconds if limits.time else language.judge_seconds
            megabytes = language.more_megabytes
        return seconds * limits.margin, int(megabytes)

    def _with_memory(self, command: Command, cells: int) -> Command:
        return tuple(w.replace("{memory}", str(self.limits.megabytes(cells))) for w in command)

    def _launcher(self, used: Build, *, warm: bool = False) -> Launcher:
        server = build.warm_server(used, self._program.workspace) if warm else ()
        key = used.folder, bool(server)
        if key not in self._launchers:
            self._launchers[key] = Launcher(
                used,
                self._program.workspace,
                self._with_memory(server, 0),
                self._site.name != BAEKJOON,
            )
            self._launchers[key].cores = self._cores
        return self._launchers[key]
