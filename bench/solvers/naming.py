"""Give every solver of a job a name that cannot be mistaken for another's."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bench.runners.solver import Solver
from bench.wording import one_line


def distinct(given: Iterable[Solver]) -> list[Solver]:
    """Drop repeats, and lengthen names until no two look the same."""
    unique: dict[object, Solver] = {}
    for solver in given:
        if solver.key not in unique or solver.named > unique[solver.key].named:
            unique[solver.key] = solver
    solvers = list(unique.values())
    for parts in range(1, 64):
        clashes = _clashes(solvers)
        # A longer path is of no use if it still looks the same.
        longer = [_lengthened(s, parts) if _look(s.name) in clashes else s for s in solvers]
        if not clashes or (parts > 1 and _look_alike_paths(solvers, clashes)):
            break
        solvers = longer
    clashes, seen = _clashes(solvers), Counter[str]()
    for at, solver in enumerate(solvers):
        if (look := _look(solver.name)) in clashes:
            seen[look] += 1
            if seen[look] > 1:
                solvers[at] = replace(solver, name=f"{solver.name} #{seen[look]}")
    return solvers


def _look(name: str) -> str:
    """Equal for names that differ only in their kind of space or in how accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", name).split())


def _clashes(solvers: list[Solver]) -> set[str]:
    return {look for look, uses in Counter(_look(s.name) for s in solvers).items() if uses > 1}


def _look_alike_paths(solvers: list[Solver], clashes: set[str]) -> bool:
    clashing = [solver for solver in solvers if _look(solver.name) in clashes]
    return len({_look(solver.target) for solver in clashing}) <= len(clashes)


def _lengthened(solver: Solver, parts: int) -> Solver:
    if solver.kind == "command":
        name = solver.target if parts == 1 else f"{solver.target} (command)"
    elif solver.source:
        name = "/".join(Path(solver.target).parts[-parts:])
        if solver.function:
            name += f":{solver.function}"
        if solver.version:
            name += f"@{solver.version}"
    else:
        return solver
    return replace(solver, name=one_line(name))
