"""Take this machine's paths out of a result, since people share their reports.

A path that the user typed stays. Any other becomes relative, or is cut down to its last part.
"""

import os
import re
import sysconfig
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from bench.results.schema import Failure, Result, SolverResult

_PART = r"""[^\s/\\"'`:;,()<>\[\]]+"""
_QUOTED_PART = r"""[^\n/\\"']+"""  # which may hold spaces
_BEGINS = r"(?:(?<![\w.~/\\)\]>])|(?<=-[ILB])|(?<=file://))"
_REST = rf"""(?:[/\\]{_QUOTED_PART})+(?=["'](?!\w))|(?:[/\\]{_PART})+"""
_WHOLE_PATH = re.compile(rf"{_BEGINS}(/|[A-Z]:\\)({_PART})(?:{_REST})")
_SCRATCH = re.compile(r"""[^\s"'(]*ladderbench-\w{8}[/\\]tmp\w{8}[^\s"']*(?=[/\\])""")
_SAME_EVERYWHERE = ("dev", "proc")


def without_local_paths(result: Result) -> Result:
    """Shorten the paths in what tools and the system said, but not in the user's own code."""
    shorten = _shortener(result)

    def failure(each: Failure) -> Failure:
        got = shorten(each.got) if isinstance(each.got, str) else each.got
        return replace(each, detail=shorten(each.detail), cause=shorten(each.cause), got=got)

    def solver(each: SolverResult) -> SolverResult:
        texts = {name: shorten(getattr(each, name)) for name in ("detail", "cause", "compiler")}
        lists = {
            name: list(map(shorten, getattr(each, name)))
            for name in ("notes", "read_from_today", "withheld")
        }
        return replace(each, failures=list(map(failure, each.failures)), **texts, **lists)

    return replace(
        result,
        solvers=list(map(solver, result.solvers)),
        left_out=[replace(row, reason=shorten(row.reason)) for row in result.left_out],
        stopped_by=shorten(result.stopped_by),
    )


def _shortener(result: Result) -> Callable[[str], str]:
    known = _folders(result)
    folders = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    pattern = re.compile(
        rf"{_BEGINS}(?P<known>{folders})(?P<end>[/\\]|(?![\w.-]))|{_WHOLE_PATH.pattern}"
    )

    def shortened(found: re.Match[str]) -> str:
        if found["known"]:
            short = known[found["known"]]
            return "" if short == "." and found["end"] else short + found["end"]
        root, top = found.groups()[-2:]
        is_a_path = top not in _SAME_EVERYWHERE and os.path.isdir(root + top)  # noqa: PTH112
        return ".../" + re.split(r"[/\\]", found[0])[-1] if is_a_path else found[0]

    return lambda text: pattern.sub(shortened, _SCRATCH.sub("...", text))


def _folders(result: Result) -> dict[str, str]:
    """What to write for each folder that has a shorter name."""
    ours = Path(__file__).resolve().parents[2]
    libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
    known = {os.path.expanduser("~"): "~"}  # noqa: PTH111
    known |= dict.fromkeys([*libraries, str(ours), str(Path.cwd())], ".")
    for solver in result.solvers:
        typed = os.path.dirname(solver.source) if solver.form != "command" else ""  # noqa: PTH120
        if typed:
            known[os.path.abspath(typed)] = os.path.normpath(typed)  # noqa: PTH100
    return {folder: short for folder, short in known.items() if Path(folder).name}
