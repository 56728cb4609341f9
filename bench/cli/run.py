"""`ladderbench run`."""

from pathlib import Path

import click

from bench.cli import options, output
from bench.errors import InputError

_SIZES = (100, 10_000, 100_000)


@click.command()
@options.solvers
@options.command
@options.cells
@click.option(
    "--family", default="uniform", show_default=True, metavar="NAME", help="The boards to time on."
)
@options.seed
@click.option("--quick", is_flag=True, help="A third of the time, and wider intervals.")
@click.option(
    "--baseline",
    default="python_bfs",
    show_default=True,
    metavar="SOLVER",
    help="What speed-ups are measured against. It is always timed.",
)
@click.option(
    "--threads",
    type=click.IntRange(1, 256),
    default=1,
    metavar="N",
    help="How many threads a solver may use. [default: 1]",
)
@options.time_limit
@options.memory_limit
@options.json
def run(
    words: tuple[str, ...],
    commands: tuple[str, ...],
    sizes: tuple[int, ...] | None,
    family: str,
    seed: int,
    quick: bool,
    baseline: str,
    threads: int,
    time_limit: float | None,
    memory_limit: int | None,
    json_path: Path | None,
) -> int:
    """Check solvers, then time those that pass.

    A SOLVER is a source file (.c .cpp .java .js .py), a folder of them, FILE.py:FUNCTION, a name
    from `ladderbench list`, or `all`, which is the default. The sizes are 100, 10000 and 100000
    cells unless --cells says otherwise.
    """
    from bench.cli.finish import conduct
    from bench.results import machine
    from bench.runners import registry
    from bench.runners.interface import Limits
    from bench.timing.race import Race
    from bench.timing.schedule import Course
    from generators import families

    solvers = registry.resolve(words or ["all"] * (not commands), commands, output.note)
    solvers, baseline = registry.with_baseline(solvers, baseline)
    options.require_family(family, sizes or (100,), "contest")
    if sizes is None:
        every_size = families.has_any_size(family) and family != families.MIX
        modules = any(not solver.is_program for solver in solvers if solver.name != baseline)
        sizes = _SIZES if every_size and (modules or len(solvers) == 1) else (100,)
    if threads > machine.cores():
        raise InputError(f"--threads {threads} is more than this machine's {machine.cores()} cores")
    limits = Limits(time_limit, memory_limit, threads)
    race = Race(solvers, Course(family, sizes, seed, baseline, quick, threads), limits)
    return conduct(race.run, race.so_far, solvers, limits, json_path)
