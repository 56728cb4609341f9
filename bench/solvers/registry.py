"""The solvers that have a name: built-ins, known mistakes and plug-ins. None is imported."""

import pkgutil
import re
from collections.abc import Callable
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import impls
from bench.formatting import one_line, shorten
from bench.solvers import revisions, snapshots
from bench.solvers.solver import Solver

ENTRY_POINTS = "ladderbench.solvers"
_IMPLS = Path(impls.__file__).parent
_OPENING = re.compile(
    r"""(?:#(?!include|define).*\n|\s)*+(?:r?"{3}|/[/*]+!?)\s*(.*?)(?:"{3}|\*/|$)""", re.M
)


def registered(note: Callable[[str], None]) -> dict[str, Solver]:
    found = {}
    for prefix, folder in ("", _IMPLS), ("wrong.", _IMPLS / "wrong"):
        for module in pkgutil.iter_modules([str(folder)]):
            if not module.ispkg and not module.name.startswith("_"):
                name = prefix + module.name
                found[name] = Solver(
                    name, "built-in", f"impls.{name}", "built-in", "a built-in solver", (name,)
                )
    try:
        entries = list(metadata.entry_points(group=ENTRY_POINTS))
    except Exception as error:  # any installed package can have damaged metadata
        note(f"plug-ins are left out, as an installed package's entry points are damaged: {error}")
        entries = []
    for entry in entries:
        target, _, function = (part.strip() for part in entry.value.partition(":"))
        name = one_line(entry.name)
        name = f"{target}.{name}" if name in found or name == "all" else name
        taken_as = f"a plug-in ({entry.value})"
        found[name] = Solver(
            name, "plug-in", target, "plug-in", taken_as, (name,), function=function or None
        )
    return found


def with_snapshot(solver: Solver) -> Solver:
    """Add a snapshot to a built-in solver. A plug-in is run as it is installed."""
    if (path := _file(solver)) is None:
        return solver
    snapshot = snapshots.take(path, snapshots.from_disk(path))
    site = re.search(r'^SITE = "(\w+)"', snapshot.text, re.M)
    revision = revisions.current_revision(snapshot)
    return replace(solver, snapshot=snapshot, revision=revision, site=site[1] if site else None)


def describe_solver(solver: Solver) -> str:
    """The first line of its docstring, or of the comment that its file opens with."""
    if solver.description:
        return solver.description
    if solver.snapshot and not solver.snapshot.lines:
        text = solver.snapshot.text
    elif path := _file(solver):
        text = path.read_text("utf-8", "replace")
    else:
        return ""
    found = _OPENING.match(text)
    return shorten(one_line(found[1].strip()), 120) if found else ""


def _file(solver: Solver) -> Path | None:
    path = _IMPLS.joinpath(*solver.name.split(".")).with_suffix(".py")
    return path if solver.kind == "built-in" and path.is_file() else None
