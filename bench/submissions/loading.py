"""Open a solver, so that checking and timing need not know which kind it is."""

from bench.runners.interface import Limits, LoadedSolver, unavailable
from bench.runners.modules import LoadedModule
from bench.runners.sandbox.policy import Sandbox, may_run_edits
from bench.solvers.solver import Solver
from bench.submissions import build
from bench.submissions.loaded_program import LoadedProgram
from bench.submissions.program import Program
from bench.system.workspace import Workspace


def load_solver(solver: Solver, workspace: Workspace, limits: Limits) -> LoadedSolver:
    """Compile or import the solver. Raises CannotRun if that fails."""
    if solver.unsupported:
        raise unavailable(solver.unsupported)
    if solver.is_edited and not may_run_edits(solver, workspace):
        raise unavailable("an edited copy of it is not safe to run without a sandbox")
    if solver.is_a_module:
        return LoadedModule(solver, workspace, limits)
    sandbox = Sandbox(solver, workspace, build.tools(solver))
    if solver.snapshot is None:
        plain, sanitized = build.from_command(solver.target, sandbox), None
    else:
        copy = solver.snapshot.write(sandbox.folder())
        plain, sanitized = build.from_source(solver, copy, sandbox)
    return LoadedProgram(Program(solver, plain, sandbox), sanitized, limits)
