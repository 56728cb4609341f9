"""`ladderbench generate`."""

from collections.abc import Iterator
from pathlib import Path

import click

from bench.cli import options, output
from bench.cli.waiting import interruptibly
from bench.errors import InputError


@click.command()
@click.option(
    "--count", type=click.IntRange(1, 10**12), default=1, metavar="N", help="How many at each size."
)
@click.option(
    "--out",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write NAME.in and NAME.out pairs here, in place of printing.",
)
@options.cells
@options.mixed_family
@options.seed
@options.rules
def generate(
    count: int,
    folder: Path | None,
    sizes: tuple[int, ...] | None,
    family: str,
    seed: int,
    rules: str,
) -> None:
    """Print boards, or write them with their answers."""
    from bench.check.plan import Plan
    from generators import families, text

    plan = Plan(family, sizes or (100,), seed, rules, boards=count)
    options.require_family(family, plan.sizes, rules)

    def boards() -> Iterator[tuple[str, str, int]]:
        for cells in plan.sizes:
            for chunk in plan.generated(cells, is_program=False):
                for index, (board, answer) in enumerate(
                    zip(*chunk.load(), strict=True), chunk.start
                ):
                    origin = families.family_of(family, index, cells=cells, rules=rules)
                    number = f"{index + 1:0{max(3, len(str(count)))}}"
                    size = f"-{cells}" * (cells != 100)
                    yield f"{number}-{origin}{size}", text.write(board), answer

    interruptibly(lambda: _write(boards(), folder) if folder else _print(boards()))


def _print(boards: Iterator[tuple[str, str, int]]) -> None:
    for at, (_, board, _) in enumerate(boards):
        if not output.write("\n" * (at > 0) + board):
            return


def _write(boards: Iterator[tuple[str, str, int]], folder: Path) -> None:
    from bench.results import files
    from bench.wording import counted

    written = 0
    for name, board, answer in boards:
        for path, content in (
            (folder / f"{name}.in", board),
            (folder / f"{name}.out", f"{answer}\n"),
        ):
            if not path.exists():
                files.create(folder, [path.name], content.encode(), durable=False)
            elif path.read_bytes() != content.encode():
                raise InputError(f"{path} holds something else, and is kept. Choose another --out.")
        written += 1
    output.note(f"Wrote {counted(written, 'board')} to {folder}, each with its answer.")
