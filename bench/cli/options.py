"""Options that several commands share."""

from pathlib import Path

import click

from bench.options import RULES, SITE_NAMES

solvers = click.argument("solvers", metavar="[SOLVER]...", nargs=-1)
command = click.option(
    "--command",
    multiple=True,
    metavar="LINE",
    help="A command that reads a board and prints the answer. May be repeated.",
)
cells = click.option("--cells", metavar="N,N", help="Board sizes, such as 100,10000.")
cases = click.option(
    "--cases",
    type=click.Path(path_type=Path),
    multiple=True,
    help="Use the boards in this file, or in this folder's .in files. May be repeated.",
)
mixed_family = click.option(
    "--family", default="mix", show_default=True, metavar="NAME", help="See `ladderbench list`."
)
seed = click.option("--seed", type=int, default=0, metavar="N", help="Picks the boards.")
rules = click.option(
    "--rules",
    type=click.Choice(RULES),
    default="contest",
    help="Open rules add chained jumps, shared ends and unreachable goals.",
)
site = click.option(
    "--site",
    type=click.Choice(SITE_NAMES, case_sensitive=False),
    help="Use this site's rules and its form of a board.",
)
time_limit = click.option(
    "--time-limit",
    type=float,
    metavar="SECONDS",
    help="For one board. [default: 1, more for slow languages and beyond 200,000 cells]",
)
memory_limit = click.option(
    "--memory-limit",
    type=int,
    metavar="MB",
    help="For one board. [default: 512, more beyond 2,000,000 cells]",
)
undecided_status = click.option(
    "--undecided-status",
    type=int,
    default=2,
    metavar="N",
    help="The exit status when --fail-over can neither show nor rule out the slowdown, or has no "
    "old version to compare with. [default: 2]",
)
cflags = click.option(
    "--cflags",
    default="",
    metavar="FLAGS",
    help="More flags for C and C++, after ladderbench's own and those in CFLAGS or CXXFLAGS.",
)
sandbox = click.option(
    "--sandbox", is_flag=True, help="Confine even a module that you name, as someone else's."
)
no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Run everything with your own rights, edited copies too."
)
full = click.option("--full", is_flag=True, help="Show every table and note.")
json = click.option(
    "--json", type=click.Path(path_type=Path), metavar="PATH", help="Write the result here too."
)
