"""`ladderbench profile`."""

from typing import Any

import click

from bench.cli import options
from bench.cli.display import show_job


@click.command()
@click.argument("solver")
@options.cells
@click.option(
    "--family", multiple=True, metavar="NAME,NAME", help="The boards to use. [default: uniform]"
)
@options.cases
@options.seed
@options.time_limit
@options.memory_limit
@options.cflags
@options.sandbox
@options.no_sandbox
@options.full
@options.json
def profile(solver: str, full: bool, **keywords: Any) -> int:
    """Show what each line of a solver costs.

    The boards have 100 cells unless --cells or --cases says otherwise. With several sizes, the
    line whose count grows fastest is named.
    """
    from bench import api

    return show_job(lambda shown: api.profile(solver, **keywords, save=True, _progress=shown), full)
