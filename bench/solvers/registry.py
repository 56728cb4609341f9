"""The solvers that have a name: built-ins, known mistakes and plug-ins. None is imported."""

import filecmp
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import impls
from bench.formatting import one_line, shorten
from bench.solvers import revisions, snapshots
from bench.solvers.solver import Solver

ENTRY_POINTS = "ladderbench.solvers"
_IMPLS = Path(impls.__file__).parent
_SUFFIXES = (".py", ".c", ".cpp", ".cc", ".rs")
_OPENING = re.compile(
    r"""(?:#(?!include|define).*\n|\s)*+(?:r?"{3}|/[/*]+!?)\s*(.*?)(?:"{3}|\*/|$)""", re.M
)


def registered(note: Callable[[str], None]) -> dict[str, Solver]:
    found = {
        name: Solver(name, "built-in", f"impls.{name}", "built-in", "a built-in solver", (name,))
        for name in built_ins()
    }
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
    if (path := file_of(solver)) is None:
        return solver
    snapshot = snapshots.take(path, snapshots.from_disk(path))
    site = re.search(r'^SITE = "(\w+)"', snapshot.text, re.M)
    revision = revisions.current_revision(snapshot)
    return replace(solver, snapshot=snapshot, revision=revision, site=site[1] if site else None)


def describe_solver(solver: Solver) -> str:
    """The first line of its docstring, or of the comment that its file opens with."""
    opening = solver.docstring or _opening_of_its_file(solver)
    return shorten(one_line(opening.strip().partition("\n")[0]), 120)


def _opening_of_its_file(solver: Solver) -> str:
    if solver.snapshot and not solver.snapshot.lines:
        text = solver.snapshot.text
    elif path := file_of(solver):
        text = path.read_text("utf-8", "replace")
    else:
        return ""
    found = _OPENING.match(text)
    return found[1] if found else ""


def file_of(solver: Solver) -> Path | None:
    """The source of a built-in solver."""
    return built_ins().get(solver.name) if solver.kind == "built-in" else None


def not_installed(name: str | None = None) -> Iterator[str]:
    """Point out where the working folder's impls/ is ahead of ours, for one solver or for all."""
    here = Path("impls")
    with suppress(OSError):
        for each, path in _solvers_in(here).items() if here.is_dir() else ():
            ours = built_ins().get(each)
            if name in (None, each) and not (ours and filecmp.cmp(path, ours, shallow=False)):
                what = f"differs from the {each} that is" if ours else "is not among the solvers"
                yield (
                    f"{one_line(str(path))} {what} in the installed ladderbench. To use it, name "
                    "the file, install again, or run `python -m bench` in a clone."
                )


def built_ins() -> dict[str, Path]:
    """The source of each solver in impls/, by name."""
    mistakes = _solvers_in(_IMPLS / "wrong")
    return _solvers_in(_IMPLS) | {f"wrong.{name}": path for name, path in mistakes.items()}


def _solvers_in(folder: Path) -> dict[str, Path]:
    """A folder's solvers, by name. Of two with one stem, the second keeps its suffix."""
    found: dict[str, Path] = {}
    for suffix in _SUFFIXES:
        for path in folder.glob(f"[!_.]*{suffix}"):
            found[path.name if path.stem in found else path.stem] = path
    return dict(sorted(found.items()))
