"""Choose a solver's runner, so that checking and timing need not know which kind it is."""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bench.runners.interface import Limits, Runner, unavailable
from bench.runners.module.child.loading import Prepared
from bench.runners.module.runner import ModuleRunner
from bench.runners.process.workspace import Workspace
from bench.runners.program import build
from bench.runners.program.runner import Program, ProgramRunner
from bench.runners.solver import Solver


def open_runner(solver: Solver, workspace: Workspace, limits: Limits) -> Runner:
    """Compile or import the solver. Raises CannotRun if that fails."""
    if solver.unsupported:
        raise unavailable(solver.unsupported)
    if solver.kind == "command":
        builds = build.from_command(solver.target, workspace)
        return ProgramRunner(Program(solver, workspace, builds), limits)
    copy = _copy(solver, workspace)
    if solver.kind == "program":
        builds = build.from_source(solver, copy, workspace)
        return ProgramRunner(Program(solver, workspace, builds), limits)

    def prepare(version: Solver) -> Prepared:
        # An edit of ours never runs in the user's folder.
        prepared = Prepared(version, copy, working_folder=copy if version.is_edited else None)
        if version.kind == "compiled":
            return replace(prepared, library=build.library(version, copy, workspace))
        if version.kind == "function":
            return replace(
                prepared, copy=None, search_path=tuple(str(Path(p).absolute()) for p in sys.path)
            )
        return prepared

    runner = ModuleRunner(
        prepare(solver),
        lambda source: prepare(solver.edited(source)),
        workspace,
        limits,
    )
    runner.start()
    return runner


def _copy(solver: Solver, workspace: Workspace) -> Path:
    """The snapshot on disk. An older version also sees the files that are beside the source now."""
    snapshot = solver.snapshot
    if snapshot is None or solver.kind == "function":
        return workspace.folder()
    copy = snapshot.write(workspace.folder())
    if solver.version and not solver.is_edited:
        with suppress(OSError):
            for path in snapshot.path.parent.iterdir():
                if path.name != "__pycache__" and not (copy / path.name).exists():
                    (copy / path.name).symlink_to(path)
    return copy
