"""`ladderbench compare`."""

import re
from itertools import islice

import click

from bench.cli import output
from bench.errors import InputError
from bench.wording import one_line


def _share(context: object, option: object, value: str | None) -> float | None:
    if value is None:
        return None
    found = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?(%?)", value.strip())
    if not found or (not found[2] and 0 < float(found[1]) < 1):  # 0.05 could mean either
        raise click.BadParameter(f"{value!r} is not a percentage such as 5%")
    return float(found[1]) / 100


@click.command()
@click.argument("references", metavar="[OLD NEW]", nargs=-1)
@click.option(
    "--fail-over",
    callback=_share,
    metavar="5%",
    help="Exit with 1 if a solver is surely slower by more than this, or no longer right.",
)
def compare(references: tuple[str, ...], fail_over: float | None) -> int:
    """Show two saved runs side by side.

    Name them by number or path. The default is the last two.
    """
    from bench.report import comparison
    from bench.report.terminal import Screen
    from bench.results import store
    from bench.timing.compare import compare

    if len(references) not in (0, 2):
        raise click.UsageError("name two runs, OLD and NEW, or none for the last two")
    runs = [(path, store.load(path)) for path in map(store.find, references)]
    if not runs:
        runs = list(islice((run for run in store.newest_first() if run[1].kind == "run"), 2))[::-1]
    if len(runs) < 2:
        raise InputError(
            f"compare needs two runs, and {store.RUNS} has {len(runs)}. Use `run` first."
        )
    screen = Screen(*output.style())
    for which, (path, result) in zip(["old", "new"], runs, strict=True):
        if result.kind != "run":
            raise InputError(f"{path}: is a check, which has no timings to compare")
        screen.prose(one_line(f"{which}: {path}  {result.created}"))
    screen.verbatim()

    found = compare(runs[0][1], runs[1][1])
    comparison.show(screen, found)
    if fail_over is not None:
        comparison.show_gate(screen, found, fail_over)
    output.write(screen.text())
    return int(fail_over is not None and found.trips(fail_over))
