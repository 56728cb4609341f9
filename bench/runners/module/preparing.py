"""Work out how a worker is to load a module or a function, and in which surroundings."""

import os
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from bench.runners.module.child.loading import Prepared
from bench.runners.program import build
from bench.runners.sandbox import readable
from bench.runners.sandbox.enclosure import Enclosure, python_environment
from bench.runners.sandbox.landlock import Rules
from bench.runners.solver import Solver
from generators.imports import is_installed


@dataclass(frozen=True)
class Isolation:
    """What a worker has in place of the user's environment and rights."""

    env: dict[str, str]
    rules: Rules | None  # None with no sandbox


class Preparer:
    """Prepares one solver, or all the edited copies of one."""

    def __init__(self, solver: Solver, enclosure: Enclosure) -> None:
        self.solver, self.enclosure, self._copy = solver, enclosure, enclosure.folder()
        if solver.snapshot and solver.kind != "function":
            self._copy = solver.snapshot.write(self._copy)

    def prepare(self, version: Solver) -> Prepared:
        """Raises CannotRun if a compiled function does not compile."""
        prepared = Prepared(version, self._copy, self._working_folder)
        if version.kind == "compiled":
            return replace(prepared, library=build.library(version, self._copy, self.enclosure))
        if version.kind == "function":
            folders = tuple(str(Path(each).absolute()) for each in sys.path)
            return replace(prepared, copy=None, search_path=folders)
        return prepared

    @cached_property
    def _working_folder(self) -> Path | None:
        tree = self.solver.old_tree
        if tree and not self.solver.is_edited and Path.cwd().is_relative_to(tree.root):
            folder = tree.copy / Path.cwd().relative_to(tree.root)
            folder.mkdir(parents=True, exist_ok=True)
            return folder
        return self._copy if self.enclosure.isolated else None


def isolation(solver: Solver, enclosure: Enclosure) -> Isolation | None:
    """None for a solver that has the user's own surroundings."""
    if not enclosure.isolated:
        return None
    env = python_environment() | enclosure.tools_environment()
    env |= {"TMPDIR": str(enclosure.root), "XDG_CACHE_HOME": str(enclosure.own_cache)}
    if os.name == "nt":
        env |= {"USERPROFILE": env["HOME"], "TEMP": env["TMPDIR"], "TMP": env["TMPDIR"]}
    tree = [solver.old_tree.copy] if solver.old_tree and not solver.is_edited else []
    look = list(solver.listable)
    if solver.snapshot and solver.snapshot.package and not solver.is_found:
        look.append(solver.snapshot.path.parents[len(solver.snapshot.package)])
    write, read = [enclosure.own_cache, *tree], build.named_in_flags(solver)
    return Isolation(env, enclosure.rules(write=write, read=read, look=look))


def with_what_it_read(solver: Solver, opened: set[Path]) -> Solver:
    """The edited copies of the user's own code may read what it read, and look where it looked."""
    files = [path for path in opened if not is_installed(path) and os.path.isfile(path)]  # noqa: PTH113
    folders = {path.parent for path in files if path.suffix in (".py", ".so")}
    folders.update(readable.listed_in("PYTHONPATH"), [solver.path.parent] if solver.path else [])
    return replace(solver, readable=(*solver.readable, *files), listable=tuple(folders))
