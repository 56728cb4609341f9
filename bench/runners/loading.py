"""Import a module solver. This runs inside a worker."""

import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module, util
from numbers import Real
from pathlib import Path
from types import ModuleType

from bench.results.schema import Verdict
from bench.runners.interface import CannotRun, Solver
from bench.wording import clipped
from generators import Batch, Board
from generators.decoding import decode


@dataclass(frozen=True)
class Loaded:
    solve: Callable[[Board], object]
    solve_batch: Callable[[Batch], object] | None
    max_cells: int | None


def load(solver: Solver) -> Loaded:
    try:
        module = (
            _run(Path(solver.target)) if solver.kind == "file" else import_module(solver.target)
        )
    except BaseException as error:
        if solver.kind == "plug-in":
            raise CannotRun(
                "unavailable", f"the plug-in does not load:\n{own_traceback(error)}"
            ) from None
        if solver.kind == "built-in" and isinstance(error, ImportError):
            raise CannotRun("unavailable", clipped(str(error))) from None
        verdict: Verdict = "compile-error" if isinstance(error, SyntaxError) else "crash"
        raise CannotRun(verdict, own_traceback(error)) from None

    name = solver.function or "solve"
    solve: object = module
    for part in name.split("."):
        solve = getattr(solve, part, None)
    if not callable(solve):
        raise CannotRun("unavailable", f"it has no function called {name}")
    solve_batch = None if solver.function else getattr(module, "solve_batch", None)
    most = getattr(module, "MAX_CELLS", None)
    if most is not None and not (isinstance(most, Real) and float(most) >= 2):
        raise CannotRun("unavailable", f"MAX_CELLS must be a number from 2 up, not {most!r}")
    return Loaded(solve, solve_batch, None if most is None else int(min(float(most), 2**62)))


def own_traceback(error: BaseException) -> str:
    """The traceback from the solver's first frame on."""
    frames = error.__traceback__
    while frames and is_harness(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    return clipped("".join(traceback.format_exception(type(error), error, frames)))


def is_harness(filename: str) -> bool:
    return filename.startswith(("<frozen ", "<string>", str(Path(__file__).parent)))


def _run(path: Path) -> ModuleType:
    """Run a file from its source: cached bytecode can miss an edit made within the same second."""
    sys.dont_write_bytecode = True
    sys.path.append(str(path.parent))  # last, so that a neighbour shadows no library
    name = path.stem
    if not name.isidentifier() or name in sys.modules or _is_elsewhere(name, path):
        name = "ladderbench_solver"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(decode(path.read_bytes()), path, "exec", dont_inherit=True), module.__dict__)
    return module


def _is_elsewhere(name: str, path: Path) -> bool:
    found = util.find_spec(name)
    return found is not None and found.origin != str(path)
