"""`ladderbench check`."""

from pathlib import Path

import click

from bench.cli import options, output

_PATIENCE = 60  # seconds, unless --boards is given


@click.command()
@options.solvers
@options.command
@click.option(
    "--boards",
    type=click.IntRange(1, 10**12),
    metavar="N",
    help="How many at each size. [default: 300 for a program, 3000 for a module]",
)
@click.option(
    "--cases",
    "case_paths",
    type=click.Path(path_type=Path),
    multiple=True,
    help="Try this board file, or this folder's .in files, in place of generated boards.",
)
@options.cells
@options.mixed_family
@options.seed
@options.rules
@options.time_limit
@options.memory_limit
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="How many run at once.")
@options.json
def check(
    words: tuple[str, ...],
    commands: tuple[str, ...],
    boards: int | None,
    case_paths: tuple[Path, ...],
    sizes: tuple[int, ...] | None,
    family: str,
    seed: int,
    rules: str,
    time_limit: float | None,
    memory_limit: int | None,
    jobs: int | None,
    json_path: Path | None,
) -> int:
    """Find a small board on which a solver fails, and explain it.

    A SOLVER is a source file (.c .cpp .java .js .py), a folder of them, FILE.py:FUNCTION, a name
    from `ladderbench list`, or `all`, which is the default.
    """
    from bench.check import cases
    from bench.check.crosscheck import Crosscheck
    from bench.check.plan import Plan
    from bench.cli.finish import conduct
    from bench.results import machine
    from bench.results.schema import FORMAT, Result
    from bench.runners import registry
    from bench.runners.interface import Limits

    solvers = registry.resolve(words or ["all"] * (not commands), commands, output.note)
    sizes = sizes or (100,)
    options.require_family(family, sizes, rules)
    given = [case for path in case_paths for case in cases.read(path, output.note)]
    if any(solver.is_program for solver in solvers):
        if rules == "contest":
            cases.require_contest(given)
        if sizes != (100,):
            output.note("Beyond 100 cells, a program must read a first line of `N M CELLS`.")
    plan = Plan(
        family,
        sizes,
        seed,
        rules,
        boards=boards or (0 if given else None),
        patience=None if boards else _PATIENCE,
        cases=tuple(given),
    )
    limits = Limits(time_limit, memory_limit)
    jobs = min(jobs or min(8, machine.cores()), machine.boards_that_fit(max(sizes)))
    crosscheck = Crosscheck(solvers, plan, limits, jobs)

    def so_far() -> Result:
        return Result(
            format=FORMAT,
            kind="check",
            seed=seed,
            rules=rules,
            solvers=crosscheck.results(),
            boards_hash=plan.digest(),
        )

    return conduct(crosscheck.run, so_far, solvers, limits, json_path)
