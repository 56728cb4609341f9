"""`ladderbench list`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bench.cli import output
from bench.errors import InputError
from bench.formatting import list_first

if TYPE_CHECKING:
    from bench.results.schema import SolverResult


@click.command("list")
def listing() -> None:
    """List the solvers, families and saved runs."""
    from bench.report.blocks import Column, Table
    from bench.report.formats.terminal import render_blocks
    from bench.results import store
    from bench.solvers import registry
    from generators import families
    from generators.sites import RECIPES

    known = registry.registered(output.note).items()
    solvers = [
        [name, registry.describe_solver(solver) or solver.taken_as] for name, solver in known
    ]
    mistakes = [row for row in solvers if row[0].startswith("wrong.")]
    right = [row for row in solvers if row not in mistakes]
    about = [Column("name", whole=True), Column("what it is")]
    saved = [[str(number), *_describe(path)] for number, path in store.saved_results().items()]
    columns = [
        Column("#", numeric=True),
        Column("kind"),
        Column("when (UTC)", whole=True, drop_order=1),
        Column("solvers"),
    ]
    tables = [
        Table("Solvers", about, right, list(registry.not_installed())),
        Table("Known mistakes, run only when named", [about[0], Column("lesson")], mistakes),
        Table("Families", about, [list(row) for row in families.describe().items()]),
        Table("Families of the other sites", about, [list(row) for row in RECIPES.items()]),
        Table(f"Saved in {store.RUNS}", columns, saved, [] if saved else ["Nothing yet."]),
    ]
    output.write(render_blocks(tables, *output.style()))


def _describe(path: Path) -> list[str]:
    from bench.results import store

    try:
        result = store.load(path)
    except InputError as error:
        return ["-", "-", str(error)]
    own_first = sorted(result.solvers, key=lambda solver: not solver.source)
    names = list_first([_version(solver) for solver in own_first], 2)
    return [result.study or result.kind, result.created[:16].replace("T", " "), names]


def _version(solver: "SolverResult") -> str:
    """The name, with what tells this version of the source from another."""
    from bench.report.verdicts import source_version

    facts: list[str] = [] if solver.verdict == "ok" else [solver.verdict]
    if version := source_version(solver):
        facts.append(version)
    name = solver.source if "/" in solver.source and "/" not in solver.name else solver.name
    return f"{name} ({', '.join(facts)})" if facts else name
