"""Give every solver of a job a name that cannot be mistaken for another's."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from bench.formatting import one_line
from bench.solvers.solver import Solver

_MOST_PARTS = 64


def make_distinct(given: Iterable[Solver]) -> list[Solver]:
    """Drop repeats, and change names until no two look the same."""
    unique: dict[object, Solver] = {}
    for solver in given:
        if solver.key not in unique or solver.named > unique[solver.key].named:
            unique[solver.key] = solver
    return list(_numbered(_with_paths(list(unique.values()))))


def _with_paths(solvers: list[Solver]) -> list[Solver]:
    """Add folders to names that clash, for as long as that could tell them apart."""
    for parts in range(1, _MOST_PARTS):
        clashes = _clashes(solvers)
        if not clashes or (parts > 1 and _look_alike_paths(solvers, clashes)):
            break
        solvers = [_lengthened(s, parts) if _look(s.name) in clashes else s for s in solvers]
    return solvers


def _numbered(solvers: list[Solver]) -> Iterator[Solver]:
    seen = Counter[str]()
    for solver in solvers:
        seen[_look(solver.name)] += 1
        number = seen[_look(solver.name)]
        yield replace(solver, name=f"{solver.name} #{number}") if number > 1 else solver


def _look(name: str) -> str:
    """Normalise a name's spaces and accents, so that names that look alike are equal."""
    return " ".join(unicodedata.normalize("NFKC", name).split())


def _clashes(solvers: list[Solver]) -> set[str]:
    return {look for look, uses in Counter(_look(s.name) for s in solvers).items() if uses > 1}


def _look_alike_paths(solvers: list[Solver], clashes: set[str]) -> bool:
    clashing = [solver for solver in solvers if _look(solver.name) in clashes]
    return len({_look(solver.target) for solver in clashing}) <= len(clashes)


def _lengthened(solver: Solver, parts: int) -> Solver:
    if solver.is_named_by_user:
        return solver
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
