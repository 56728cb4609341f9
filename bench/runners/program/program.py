"""How a program is given its boards, what it is allowed, and how its output is read."""

from dataclasses import dataclass, replace

from bench.runners.interface import Fault, Limits
from bench.runners.program import drivers, judge
from bench.runners.program.build import Build
from bench.runners.program.languages import Command
from bench.runners.program.launch import Ending, Launcher
from bench.runners.sandbox import refusals
from bench.runners.sandbox.enclosure import Enclosure
from bench.runners.solver import Solver
from generators import Board
from generators.sites import Site, site_named


@dataclass(frozen=True)
class Program:
    solver: Solver
    build: Build  # the plain one
    enclosure: Enclosure

    @property
    def site(self) -> Site:
        return site_named(self.solver.site)

    def launcher(self, build: Build, server: Command = ()) -> Launcher:
        return Launcher(build, self.enclosure, server, self.site.has_answers_file)

    def run(
        self, launcher: Launcher, boards: list[Board], limits: Limits, *, as_file: bool = True
    ) -> Ending:
        cells, command = boards[0].cells, launcher.build.command
        return launcher.run(
            with_memory(command, limits.megabytes(cells)) if self.build.source else command,
            self.input(boards),
            self._seconds(cells, limits),
            limits.megabytes(cells) + self.build.runtime.more_megabytes,
            as_file=as_file,
        )

    def input(self, boards: list[Board]) -> str:
        if self.solver.driven:
            return drivers.driver_input(self.site, boards)
        return self.site.write(boards)

    def judged(self, ending: Ending, boards: list[Board], limits: Limits) -> list[int] | Fault:
        cells, driven = boards[0].cells, self.solver.driven
        if driven and ending.status:
            ending.stdout = ""  # the driver's answers to earlier boards
        allowed = self._seconds(cells, limits), limits.megabytes(cells)
        found = judge.answers(ending, self.build.source, allowed, len(boards), self.site.divider)
        if not isinstance(found, Fault):
            return found
        found = refusals.excused(found, self.enclosure)
        return replace(drivers.explained(found) if driven else found, status=ending.status)

    def _seconds(self, cells: int, limits: Limits) -> float:
        runtime = self.build.runtime
        more = runtime.more_seconds if limits.time else runtime.judge_seconds
        return limits.seconds(cells) + more * limits.margin


def with_memory(command: Command, megabytes: int) -> Command:
    return tuple(word.replace("{memory}", str(megabytes)) for word in command)
