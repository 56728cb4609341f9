"""`ladderbench run`."""

from typing import Any

import click

from bench.cli import options
from bench.cli.display import show_job


@click.command()
@options.solvers
@options.command
@options.cells
@click.option(
    "--family",
    multiple=True,
    metavar="NAME,NAME",
    help="The boards to time on, or `all`. [default: uniform, and local at one size]",
)
@options.cases
@options.seed
@click.option("--quick", is_flag=True, help="A third of the time, and wider intervals.")
@click.option("--budget", type=float, metavar="SECONDS", help="How long to take, start to finish.")
@click.option(
    "--mode",
    multiple=True,
    metavar="call,batch,program",
    help="Time only single calls, batches or whole programs. [default: all that a solver has]",
)
@click.option(
    "--baseline",
    default="python_bfs",
    show_default=True,
    metavar="SOLVER",
    help="What speed-ups are measured against, such as mine.py@main or mine.py@last.",
)
@click.option(
    "--fail-over",
    metavar="5%",
    help="Exit with 1 if a solver is slower than the baseline by more than this.",
)
@options.undecided_status
@click.option(
    "--threads",
    type=int,
    default=1,
    metavar="N",
    help="How many cores a solver may use. [default: 1]",
)
@options.time_limit
@options.memory_limit
@options.cflags
@options.sandbox
@options.no_sandbox
@options.full
@options.json
def run(solvers: tuple[str, ...], full: bool, **keywords: Any) -> int:
    """Check solvers, then time those that pass.

    A SOLVER is a source file, a folder of them, FILE:FUNCTION, FILE@REVISION, FILE@last,
    FILE@OLD..NEW for its history, a name from `ladderbench list`, or `all`, which is the default.
    The sizes are 100, 10000 and 100000 cells unless --cells says otherwise.
    """
    from bench import api

    return show_job(
        lambda display: api.run(*solvers, **keywords, save=True, _progress=display), full
    )
