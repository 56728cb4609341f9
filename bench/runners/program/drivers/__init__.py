"""The code that goes around a bare function. Each language has one template for all the sites.

A site's driver reads whole numbers: the count of boards, then each board's arguments. A list is its
length and its items. The driver writes one answer a line to the file that OUTPUT_PATH names, so a
solution may print what it likes, as it may on the site.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from bench.runners.program.code import bare, outer_classes
from bench.runners.program.languages import Language
from bench.runners.solver import Solver
from generators import Board
from generators.sites import SITES, Site

if TYPE_CHECKING:
    from jinja2 import Template

JAVA_CLASS = "LadderbenchDriver"


def for_site(language: Language, solver: Solver, source: str) -> str:
    site = SITES[str(solver.site)]
    example = site.arguments(Board.from_jumps({2: 9, 8: 3}, site.sizes[0]))
    code = bare(source)
    return _template(language.driver).render(
        source=source,
        without_package=re.sub(r"(?m)^[ \t]*package[ \t][^;\n]*;", "", source),
        filename=solver.snapshot.path.name if solver.snapshot else "",
        function=site.function,
        depths=list(map(_depth, example)),
        classes=re.findall(r"\b(?:class|struct)\s+(\w+)", code),
        outer_classes=sorted(outer_classes(source), key=lambda name: name != "Solution"),
        uses=set(re.findall(r"\w+", code)),
        driver=JAVA_CLASS,
    )


def for_library(language: Language, function: str, source: str) -> str:
    has_limit = re.search(r"#\s*define\s+MAX_CELLS\b|\bMAX_CELLS\b[\w\s:]*=[^=]", bare(source))
    return _template(language.glue).render(source=source, function=function, has_limit=has_limit)


def driver_input(site: Site, boards: Sequence[Board]) -> str:
    return " ".join(
        map(str, [len(boards), *(n for b in boards for a in site.arguments(b) for n in _flat(a))])
    )


def _flat(value: object) -> Iterator[object]:
    if isinstance(value, list):
        yield len(value)
        for item in value:
            yield from _flat(item)
    else:
        yield value


def _depth(value: object) -> int:
    return 1 + _depth(value[0]) if isinstance(value, list) else 0


@cache
def _template(name: str) -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__name__, "."), undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["repr"] = repr
    return environment.get_template(f"{name}.jinja")
