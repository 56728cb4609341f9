"""Open a solver, so that checking and timing need not know which kind it is."""

from bench.runners.interface import Limits, Ways, unavailable
from bench.runners.module.ways import ModuleWays
from bench.runners.process.workspace import Workspace
from bench.runners.program import build
from bench.runners.program.program import Program
from bench.runners.program.ways import ProgramWays
from bench.runners.sandbox.enclosure import Enclosure, may_run_edits
from bench.runners.solver import Solver


def open_solver(solver: Solver, workspace: Workspace, limits: Limits) -> Ways:
    """Compile or import the solver. Raises CannotRun if that fails."""
    if solver.unsupported:
        raise unavailable(solver.unsupported)
    if solver.is_edited and not may_run_edits(solver, workspace):
        raise unavailable("an edited copy of it is not safe to run without a sandbox")
    if solver.is_a_module:
        return ModuleWays(solver, workspace, limits)
    enclosure = Enclosure(solver, workspace, build.tools(solver))
    if solver.snapshot is None:
        plain, sanitized = build.from_command(solver.target, enclosure), None
    else:
        copy = solver.snapshot.write(enclosure.folder())
        plain, sanitized = build.from_source(solver, copy, enclosure)
    return ProgramWays(Program(solver, plain, enclosure), sanitized, limits)
