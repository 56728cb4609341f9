"""`ladderbench worst`."""

from pathlib import Path
from typing import Any

import click

from bench.cli import options
from bench.cli.display import show_job


@click.command()
@click.argument("solver")
@click.option(
    "--baseline", metavar="SOLVER", help="Look for the board on which it loses most to this."
)
@click.option("--cells", metavar="N", help="The size of the boards. [default: 100]")
@options.rules
@options.seed
@click.option("--budget", type=float, metavar="SECONDS", help="How long to take. [default: 20]")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write the slowest boards here, as .in and .out pairs. [default: under .bench/worst]",
)
@options.time_limit
@options.memory_limit
@options.cflags
@options.sandbox
@options.no_sandbox
@options.json
def worst(solver: str, **keywords: Any) -> int:
    """Search for the valid board on which a solver is slowest."""
    from bench import api

    return show_job(lambda shown: api.worst(solver, **keywords, save=True, _progress=shown), False)
