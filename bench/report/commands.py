"""Commands that a report offers, to be pasted into the user's shell."""

from bench import system
from bench.formatting import one_line
from bench.results.schema import SolverResult


def solver_arguments(solver: SolverResult) -> list[str]:
    """The words for a solver. Naming a module alone would take it out of the sandbox."""
    is_at_risk = solver.confined and solver.site is None and "@" not in solver.name
    return [solver.source or solver.name, *["--sandbox"] * is_at_risk]


def command_line(*words: str) -> str:
    return one_line(" ".join(map(system.quoted, words)))
