"""`ladderbench generate`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bench.cli import output
from bench.cli.flags import flags_of
from bench.errors import InputError
from bench.options import parse_options, require_family
from bench.system.interrupts import interruptibly

if TYPE_CHECKING:
    from generators import Board
    from generators.sites import Site


@click.command()
@flags_of("generate")
def generate(**given: object) -> None:
    """Print boards, or write them with their answers."""
    from bench.boards.plan import Plan
    from generators.families import MIX
    from generators.sites import with_sizes

    options = parse_options("generate", given)
    (family,), site = options.family or [MIX], with_sizes(options.site, options.cells)
    require_family(family, options, [site.name])
    if options.rules == "open" and not site.any_size:
        raise InputError(f"--rules open would give boards that {site.title} does not allow")
    plan = Plan(family, options.cells, options.seed, options.rules, boards=options.count)
    if (plan := plan.for_site(site.name)).family != family:
        raise InputError(f"family {family} has only 100-cell boards, which {site.title} has not")

    def boards() -> Iterator[tuple[str, "Board", int]]:
        for chunk in plan.generated("call"):
            size = "" if chunk.cells == 100 else f"-{chunk.cells}"
            for at, (board, answer) in enumerate(zip(*chunk.load(), strict=True)):
                number = f"{chunk.start + at + 1:0{max(3, len(str(options.count)))}}"
                yield f"{number}-{chunk.family_at(at)}{size}", board, answer

    if folder := options.out:
        interruptibly(lambda: _write(((n, site.write([b]), a) for n, b, a in boards()), folder))
    else:
        interruptibly(lambda: _print((board for _, board, _ in boards()), site))


def _print(boards: Iterator["Board"], site: "Site") -> None:
    """Print the boards in the site's form, with as many in one input as the site takes."""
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
