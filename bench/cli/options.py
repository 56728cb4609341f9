"""Options that several commands share."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from bench.errors import InputError, suggestion
from bench.runners.languages import BY_SUFFIX

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _sizes(context: object, option: object, value: str | None) -> tuple[int, ...] | None:
    if value is None:
        return None
    words = [word.strip().replace("_", "") for word in value.split(",")]
    for word in words:
        if re.fullmatch(r"0[0-9]{2}", word):
            raise click.BadParameter("a comma separates sizes, so write 10000 and not 10,000")
        if not re.fullmatch(r"[0-9]{1,18}(e[0-9])?", word) or not 2 <= float(word) <= 10**8:
            raise click.BadParameter(f"{word!r} is not a number of cells from 2 to 100000000")
    return tuple(sorted({int(float(word)) for word in words}))


def _seconds(context: object, option: object, value: float | None) -> float | None:
    if value is not None and not (math.isfinite(value) and 0 < value <= 86_400):
        raise click.BadParameter(f"{value} is not a number of seconds above 0 and up to 86400")
    return value


def _destination(context: object, option: object, value: Path | None) -> Path | None:
    """Refuse now what could only fail, or do harm, after the work is done."""
    if value is not None:
        if any(folder.exists() and not folder.is_dir() for folder in value.parents):
            raise click.BadParameter(f"{str(value.parent)!r} is not a folder")
        if value.exists() and value.resolve().parent.parts[-2:] == (".bench", "runs"):
            raise click.BadParameter(f"{str(value)!r} is a saved result, and is never overwritten")
        if value.is_file() and value.suffix.lower() in {".in", ".out", *BY_SUFFIX}:
            raise click.BadParameter(f"{str(value)!r} is a solver or a case, and is left as it is")
    return value


def destination(*names: str, help: str) -> Callable[[_Command], _Command]:
    path = click.Path(dir_okay=False, path_type=Path)
    return click.option(*names, type=path, metavar="PATH", callback=_destination, help=help)


def require_family(family: str, sizes: tuple[int, ...], rules: str) -> None:
    from bench.results import machine
    from generators import families

    if family not in families.describe():
        hint = suggestion(family, families.describe()) or " `ladderbench list` shows them."
        raise InputError(f"no family is called {family!r}.{hint}")
    for size in sizes:
        families.check_request(family, size, rules)
        machine.require_room(size)


solvers = click.argument("words", metavar="[SOLVER]...", nargs=-1)
command = click.option(
    "--command",
    "commands",
    multiple=True,
    metavar="LINE",
    help="A command that reads a board and prints the answer. May be repeated.",
)
cells = click.option(
    "--cells", "sizes", callback=_sizes, metavar="N,N", help="Board sizes, such as 100,10000."
)
mixed_family = click.option(
    "--family", default="mix", show_default=True, metavar="NAME", help="See `ladderbench list`."
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), default=0, metavar="N", help="Picks the boards."
)
rules = click.option(
    "--rules",
    type=click.Choice(["contest", "open"]),
    default="contest",
    help="Open rules add chained jumps, shared ends and unreachable goals.",
)
time_limit = click.option(
    "--time-limit",
    type=float,
    callback=_seconds,
    metavar="SECONDS",
    help="For one board. [default: 1, and more past 200,000 cells]",
)
memory_limit = click.option(
    "--memory-limit",
    type=click.IntRange(16, 2**24),
    metavar="MB",
    help="For one board. [default: 512, and more past 2,000,000 cells]",
)
json = destination("--json", "json_path", help="Write the result here too.")
