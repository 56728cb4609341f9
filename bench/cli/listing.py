"""`ladderbench list`."""

from pathlib import Path

import click

from bench.cli import output
from bench.errors import InputError
from bench.wording import one_line


@click.command("list")
def listing() -> None:
    """List the solvers, families and saved runs."""
    from bench.report.tables import Column, Table
    from bench.report.terminal import Screen
    from bench.results import store
    from bench.runners import registry
    from generators import families

    known = registry.registered(output.note).items()
    solvers = [[name, one_line(registry.description(solver))] for name, solver in known]
    mistakes = [row for row in solvers if row[0].startswith("wrong.")]
    about = [Column("name", whole=True), Column("what it is")]
    screen = Screen(*output.style())
    screen.table(Table("Solvers", about, [row for row in solvers if row not in mistakes]))
    screen.table(
        Table("Known mistakes, run only when named", [about[0], Column("lesson")], mistakes)
    )
    screen.table(Table("Families", about, [list(row) for row in families.describe().items()]))
    saved = [[str(number), *_describe(path)] for number, path in store.saved().items()]
    columns = [
        Column("#", numeric=True),
        Column("kind"),
        Column("when (UTC)", whole=True, spare=1),
        Column("solvers"),
    ]
    screen.table(Table(f"Saved in {store.RUNS}", columns, saved, ["Nothing yet."] * (not saved)))
    output.write(screen.text())


def _describe(path: Path) -> list[str]:
    from bench.results import store

    try:
        result = store.load(path)
    except InputError as error:
        return ["-", "-", one_line(str(error))]
    names = [s.name + f" ({s.verdict})" * (s.verdict != "ok") for s in result.solvers]
    listed = ", ".join(names[:2]) + f" and {len(names) - 2} more" * (len(names) > 2)
    return [result.kind, one_line(result.created[:16].replace("T", " ")), one_line(listed)]
