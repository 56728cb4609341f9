"""The options' values, checked in one place for the library and the command line alike."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bench.errors import InputError, suggestion
from bench.formatting import join_with_and

if TYPE_CHECKING:
    from bench.system.workspace import Confines

StrPath = str | os.PathLike[str]
SITE_NAMES = ("baekjoon", "leetcode", "hackerrank", "interviewbit", "geeksforgeeks")
MODES = ("call", "batch", "program")
RULES = ("contest", "open")


def several(value: object) -> list[Any]:
    """An option that may be repeated takes one value, or any number in a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def sizes(value: int | str | Iterable[int | str] | None) -> tuple[int, ...]:
    words = [word.replace("_", "") for word in _words(value)]
    for word in words:
        if re.fullmatch(r"0[0-9]{2}", word):
            raise InputError("--cells: a comma separates sizes, so write 10000 and not 10,000")
        if not re.fullmatch(r"[0-9]{1,18}(\.0|e[0-9])?", word) or not 2 <= float(word) <= 10**8:
            raise InputError(f"--cells: {word!r} is not a number of cells from 2 to 100000000")
    return tuple(sorted({int(float(word)) for word in words}))


def whole(option: str, value: int | None, low: int, high: int) -> int:
    """As a plain int, though it may have been one of numpy's. None gives 0."""
    if value is not None and not (isinstance(value, Integral) and low <= value <= high):
        raise InputError(f"{option}: {value!r} is not a whole number from {low} to {high:,}")
    return int(value or 0)


def choice(option: str, value: str | None, allowed: Iterable[str]) -> None:
    if value is not None and value not in allowed:
        raise InputError(f"{option}: {value!r} is none of {', '.join(allowed)}")


def seconds(option: str, value: float | None) -> float | None:
    if value is not None and not (isinstance(value, Real) and 0 < value <= 86_400):
        raise InputError(f"{option}: {value} is not a number of seconds above 0 and up to 86400")
    return value and float(value)


def share(value: str | float | None) -> float | None:
    """5% and 5 are both 0.05."""
    if value is None:
        return None
    found = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?(%?)", str(value).strip())
    if not found or (not found[2] and 0 < float(found[1]) < 1):  # 0.05 could mean either
        raise InputError(f"--fail-over: {value!r} is not a percentage such as '5%'")
    return float(found[1]) / 100


def destination(option: str, value: StrPath | None) -> Path | None:
    """Refuse now what could only fail, or do harm, after the work is done."""
    from bench.submissions.languages import BY_SUFFIX

    if value is None:
        return None
    path = Path(value)
    if any(folder.exists() and not folder.is_dir() for folder in path.parents):
        raise InputError(f"{option}: {str(path.parent)!r} is not a folder")
    if path.is_dir():
        raise InputError(f"{option}: {str(path)!r} is a folder")
    if path.exists() and {(".bench", "runs"), (".bench", "sources")} & {
        *pairwise(path.resolve().parts)
    }:
        raise InputError(f"{option}: {str(path)!r} is of a saved result, and is never overwritten")
    if path.is_file() and path.suffix.lower() in {".in", ".out", ".ipynb", *BY_SUFFIX}:
        raise InputError(f"{option}: {str(path)!r} is a solver or a case, and is left as it is")
    return path


def spare_inputs(option: str, path: StrPath | None, inputs: Iterable[StrPath]) -> None:
    """Refuse a path that is one of the job's own inputs, by any name or link."""
    if not (path and Path(path).is_file()):
        return
    for each in inputs:
        with suppress(OSError):
            if Path(path).samefile(each):
                raise InputError(
                    f"{option}: {str(path)!r} is one of the job's own inputs, and is left as it is"
                )


def confines(sandbox: bool, no_sandbox: bool) -> "Confines":
    if sandbox and no_sandbox:
        raise InputError("--sandbox and --no-sandbox cannot both be given")
    return "everything" if sandbox else "nothing" if no_sandbox else "others"


def new_folder(option: str, value: StrPath | None, names: str) -> Path | None:
    """One in which files with such `names` can be written without overwriting any."""
    if value is None:
        return None
    path = Path(value)
    if any(each.exists() and not each.is_dir() for each in [path, *path.parents]):
        raise InputError(f"{option}: {str(path)!r} is not a folder")
    if taken := next(path.glob(names), None):
        raise InputError(f"{option}: {taken} is there already, and is kept. Choose another folder.")
    return path


def family(name: str, cells: Iterable[int], rules: str, sites: Sequence[str] = ()) -> None:
    """`sites` are those whose boards are wanted, since a site has families of its own."""
    from bench.system import machine
    from generators import families
    from generators.sites import RECIPES, SITES

    if not isinstance(name, str):
        raise InputError(f"--family: a check takes the name of one family, not {name!r}")
    if name in RECIPES and not sites:
        raise InputError(f"family {name} is a site's own, so only `check` and `generate` take it")
    if name in RECIPES:
        for site in (SITES[each] for each in sites if name not in SITES[each].recipes):
            having = join_with_and(
                sorted({each.title for each in SITES.values() if name in each.recipes})
            )
            raise InputError(f"family {name} is for solutions for {having}, not {site.title}")
        return
    if name not in families.describe():
        hint = suggestion(name, families.describe()) or " `ladderbench list` shows them."
        raise InputError(f"no family is called {name!r}.{hint}")
    for size in cells:
        if not (sites and all(name in SITES[each].recipes for each in sites)):
            families.check_request(name, size, rules)
        machine.require_room(size)


def timed_families(value: str | Iterable[str], cells: Sequence[int]) -> list[str]:
    """`all` stands for every family that has one of the sizes."""
    from generators import families

    names = _words(value)
    for name in names or ["uniform"]:
        family("uniform" if name == "all" else name, cells or (100,), "contest")
    every = [name for size in cells or [100] for name in families.having_size(size)]
    return list(dict.fromkeys(e for name in names for e in (every if name == "all" else [name])))


def modes(value: str | Iterable[str]) -> list[str]:
    for word in _words(value):
        choice("--mode", word, MODES)
    return _words(value)


def _words(value: object) -> list[str]:
    return [word.strip() for each in several(value) for word in str(each).split(",")]


def site_sizes(site: str | None, cells: Sequence[int]) -> None:
    from generators.sites import with_sizes

    chosen = with_sizes(site, cells)
    for size in cells:
        if not chosen.has_size(size):
            sizes = ", ".join(map(str, sorted(set(chosen.sizes))))
            raise InputError(f"--cells: {chosen.title}'s boards have {sizes} cells, not {size:,}")
