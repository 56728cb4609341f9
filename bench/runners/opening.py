"""The one place that asks which kind of solver it holds."""

from bench.runners.interface import Limits, Runner, Solver
from bench.runners.module import ModuleRunner
from bench.runners.program import Program, ProgramRunner
from bench.runners.workspace import Workspace


def open_runner(solver: Solver, workspace: Workspace, limits: Limits) -> Runner:
    """Compile or import the solver. Raises CannotRun if that fails."""
    if solver.is_program:
        return ProgramRunner(Program.of(solver, workspace), limits)
    runner = ModuleRunner(solver, workspace, limits)
    runner.start()
    return runner
