"""A whole run: check every solver, then time those that passed."""

import dataclasses
from collections.abc import Sequence
from time import monotonic

from msgspec.structs import replace

from bench.check.crosscheck import Crosscheck
from bench.check.plan import Plan
from bench.progress import Progress
from bench.results import machine
from bench.results.schema import FORMAT, Result
from bench.runners.interface import Limits, Solver
from bench.runners.workspace import Workspace
from bench.timing.schedule import Course, Schedule
from bench.timing.statistics import LEAST_EFFECT
from generators.rules import CONTEST_CELLS


class Race:
    def __init__(self, solvers: Sequence[Solver], course: Course, limits: Limits) -> None:
        self._course = course
        plan = Plan(
            sizes=tuple(sorted({CONTEST_CELLS, min(*course.sizes, CONTEST_CELLS)})),
            seed=course.seed,
            share=0.1 if course.quick else 0.3,
            patience=2 if course.quick else 8,
        )
        self._crosscheck = Crosscheck(solvers, plan, limits, min(8, machine.cores()))
        self._schedule: Schedule | None = None

    def run(self, workspace: Workspace, progress: Progress) -> None:
        began = monotonic()
        self._crosscheck.run(workspace, progress)
        passed = self._crosscheck.passed
        runners = {s.name: passed[s.name] for s in self._crosscheck.results() if s.name in passed}
        if runners:
            if list(runners) == [self._course.baseline] and len(self._crosscheck.results()) > 1:
                # Only the baseline is left, and the user is waiting to hear what went wrong.
                self._course = dataclasses.replace(self._course, quick=True)
            self._schedule = Schedule(runners, self._course, workspace)
            self._schedule.run(progress, monotonic() - began)

    def so_far(self) -> Result:
        result = Result(
            format=FORMAT,
            kind="run",
            seed=self._course.seed,
            solvers=self._crosscheck.results(),
            baseline=self._course.baseline,
            threads=self._course.threads,
            least_effect=LEAST_EFFECT,
        )
        if (schedule := self._schedule) is None:
            return result
        solvers, startups = [], schedule.startups()
        for solver in result.solvers:
            if failure := schedule.failures.get(solver.name):
                solver = replace(solver, verdict=failure.verdict, failures=[failure])
            elif startup := startups.get(solver.name):
                solver = replace(
                    solver, startup_seconds=startup.seconds, startup_bytes=startup.bytes
                )
            solvers.append(solver)
        return replace(
            result,
            solvers=solvers,
            timings=schedule.timings(),
            left_out=schedule.left_out(),
            boards_hash=schedule.boards_hash,
            warnings=schedule.warnings(),
        )
