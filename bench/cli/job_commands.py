"""The commands that call `bench.api`: run, check, profile, worst and compare."""

from typing import Any

import click

from bench.cli import output
from bench.cli.display import show_job
from bench.cli.flags import flags_of


@click.command("run")
@click.argument("solvers", metavar="[SOLVER]...", nargs=-1)
@flags_of("run")
def run_command(solvers: tuple[str, ...], **options: Any) -> int:
    """Check solvers, then time those that pass.

    A SOLVER is a source file, a folder of them, FILE:FUNCTION, FILE@REVISION, FILE@last,
    FILE@OLD..NEW for its history, a name from `ladderbench list`, or `all`, which is the default.
    The sizes are 100, 10000 and 100000 cells unless --cells says otherwise.
    """
    return show_job("run", solvers, options)


@click.command("check")
@click.argument("solvers", metavar="[SOLVER]...", nargs=-1)
@flags_of("check")
def check_command(solvers: tuple[str, ...], **options: Any) -> int:
    """Find a small board on which a solver fails, and the line to fix.

    A SOLVER is a source file, a folder of them, FILE:FUNCTION, FILE@REVISION, a name from
    `ladderbench list`, or `all`, which is the default. Sources may be in C, C++, C#, Go, Java,
    JavaScript, Kotlin, Python or Rust. The site that one was written for is recognised.
    """
    return show_job("check", solvers, options)


@click.command("profile")
@click.argument("solver")
@flags_of("profile")
def profile_command(solver: str, **options: Any) -> int:
    """Show what each line of a solver costs.

    The boards have 100 cells unless --cells or --cases says otherwise. With several sizes, the
    line whose count grows fastest is named.
    """
    return show_job("profile", [solver], options)


@click.command("worst")
@click.argument("solver")
@flags_of("worst")
def worst_command(solver: str, **options: Any) -> int:
    """Search for the valid board on which a solver is slowest."""
    return show_job("worst", [solver], options)


@click.command("compare")
@click.argument("references", metavar="[OLD NEW]", nargs=-1)
@flags_of("compare")
def compare_command(references: tuple[str, ...], **options: Any) -> int:
    """Say what changed between two saved runs.

    Name them by number or path. The default is the last two.
    """
    from bench import api

    if len(references) not in (0, 2):
        raise click.UsageError("name two runs, OLD and NEW, or none for the last two")
    comparison = api.compare(*references, **options)
    output.write(comparison.text(*output.style()))
    return comparison.exit_status


JOB_COMMANDS = [run_command, check_command, profile_command, worst_command, compare_command]
