"""`ladderbench generate`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bench import options as values
from bench.cli import options, output
from bench.errors import InputError
from bench.system.interrupts import interruptibly

if TYPE_CHECKING:
    from generators import Board
    from generators.sites import Site


@click.command()
@click.option(
    "--count", type=click.IntRange(1, 10**12), default=1, metavar="N", help="How many at each size."
)
@click.option(
    "--out",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write NAME.in and NAME.out pairs here, instead of printing.",
)
@options.cells
@options.mixed_family
@options.seed
@options.rules
@options.site
def generate(
    count: int,
    folder: Path | None,
    cells: str | None,
    family: str,
    seed: int,
    rules: str,
    site: str | None,
) -> None:
    """Print boards, or write them with their answers."""
    from bench.boards.plan import Plan
    from generators.sites import with_sizes

    sizes = values.sizes(cells)
    chosen = with_sizes(site, sizes)
    values.whole("--seed", seed, 0, 2**63 - 1)
    values.family(family, sizes or (100,), rules, [chosen.name])
    values.site_sizes(site, sizes)
    if rules == "open" and not chosen.any_size:
        raise InputError(f"--rules open would give boards that {chosen.title} does not allow")
    plan = Plan(family, sizes, seed, rules, boards=count).for_site(chosen.name)
    if plan.family != family:
        raise InputError(f"family {family} has only 100-cell boards, which {chosen.title} has not")

    def boards() -> Iterator[tuple[str, "Board", int]]:
        for chunk in plan.generated("call"):
            size = "" if chunk.cells == 100 else f"-{chunk.cells}"
            for at, (board, answer) in enumerate(zip(*chunk.load(), strict=True)):
                number = f"{chunk.start + at + 1:0{max(3, len(str(count)))}}"
                yield f"{number}-{chunk.family_at(at)}{size}", board, answer

    if folder:
        interruptibly(lambda: _write(((n, chosen.write([b]), a) for n, b, a in boards()), folder))
    else:
        interruptibly(lambda: _print((board for _, board, _ in boards()), chosen))


def _print(boards: Iterator["Board"], site: "Site") -> None:
    """A site takes up to ten boards in one input."""
    gap = ""
    while some := list(islice(boards, site.most_together)):
        if not output.write(gap + site.write(some)):
            return
        gap = "\n"


def _write(boards: Iterator[tuple[str, str, int]], folder: Path) -> None:
    from bench.boards import cases
    from bench.formatting import pluralise

    written = 0
    for name, board, answer in boards:
        cases.write_pair(folder, name, board, answer)
        written += 1
    output.note(f"Wrote {pluralise(written, 'board')} to {folder}, each with its answer.")
