"""`ladderbench check`."""

from typing import Any

import click

from bench.cli import options
from bench.cli.display import show_job


@click.command()
@options.solvers
@options.command
@click.option(
    "--boards",
    type=int,
    metavar="N",
    help="How many at each size. [default: 300 for a program, 3000 for a module]",
)
@options.cases
@options.cells
@options.mixed_family
@options.seed
@options.rules
@options.site
@options.time_limit
@options.memory_limit
@click.option("--jobs", type=int, metavar="N", help="How many run at once.")
@click.option("--no-repair", is_flag=True, help="Do not look for a one-line repair.")
@options.cflags
@options.sandbox
@options.no_sandbox
@options.full
@options.json
def check(solvers: tuple[str, ...], full: bool, **keywords: Any) -> int:
    """Find a small board on which a solver fails, and the line to fix.

    A SOLVER is a source file, a folder of them, FILE:FUNCTION, FILE@REVISION, a name from
    `ladderbench list`, or `all`, which is the default. Sources may be in C, C++, C#, Go, Java,
    JavaScript, Kotlin, Python or Rust. The site that one was written for is recognised.
    """
    from bench import api

    return show_job(
        lambda display: api.check(*solvers, **keywords, save=True, _progress=display), full
    )
