"""Recognise a solver that failed because the sandbox stopped it, so that it is not blamed."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from bench.formatting import one_line, shorten
from bench.runners.interface import Fault
from bench.runners.sandbox import Sandbox
from bench.system import readable

CAUSE = "stopped by the sandbox"

_DENIED = re.compile(
    r"[Pp]ermission denied|Operation not permitted|AccessDenied|UnauthorizedAccess|Access denied"
    r"|\bE(?:ACCES|PERM)\b|Invalid cross-device link"
)
_MISSING = re.compile(r"No module named|No such file|not found|[Cc]annot find|ImportError")
_MISSING_MODULE = re.compile(r"(?:No module named '|Cannot find module '(?=\./))([^']+)'")
_MISSING_FILE = re.compile(
    r"No such file or directory: '([^']+)'|FileNotFoundError: (.+) not found"
)
_MISSING_VARIABLE = re.compile(r"KeyError: '(\w+)'")


def stopped_fault(what: str) -> Fault:
    detail = (
        f"the sandbox stopped it, so it was not judged:\n  {one_line(shorten(what, 200))}\n"
        "It may write only in its scratch folder, and cannot reach your other\n"
        "files, your environment or the network. If you trust it, add --no-sandbox."
    )
    return Fault("unavailable", detail, cause=CAUSE)


def excuse(fault: Fault, sandbox: Sandbox) -> Fault:
    """The fault, or `unavailable` if its message shows that the sandbox caused it."""
    if fault.verdict not in ("crash", "compile-error"):
        return fault
    snapshot, tree = sandbox.solver.snapshot, sandbox.solver.old_tree
    source = "\n".join(snapshot.texts.values()) if snapshot else ""
    for name in tree.lacks if tree and _MISSING.search(fault.detail) else []:
        if Path(name).name in fault.detail + source:
            why = f"it needs {one_line(name)}, which this old version does not have here"
            return Fault("unavailable", f"{why}:\n{fault.detail}", at=fault.at, cause=why)
    lines = fault.detail.split("\n")[::-1] if sandbox.isolated else []
    for line in sorted(lines, key=lambda line: "/" not in line):  # one with a path says most
        said = line.strip()
        is_a_quote = said.rpartition("| ")[2].strip() in source  # a line of its own code
        is_denied = sandbox.confined and _DENIED.search(said)
        if not is_a_quote and (is_denied or _misses_what_is_outside(said, sandbox)):
            return replace(stopped_fault(said), at=fault.at)
    return fault


def find_unusual(refused: Sequence[str], usual: Collection[str]) -> Fault | None:
    """Return `unavailable` if a failed run was refused something that a good run was not.

    A name may be random or hold a process's number, so the names in each folder are counted.
    """
    these, those = (Counter(Path(name).parent for name in set(each)) for each in (refused, usual))
    found = [name for name in refused if name not in usual and Path(name).parent in these - those]
    return stopped_fault(f"it was refused {found[-1]}") if found else None


def with_failure(refusal: Fault, fault: Fault) -> Fault:
    """Add to a refusal the fault that followed it, since the refusal may not be the cause."""
    ending = "It then failed:" if fault.got is None else f"It then answered {fault.got}."
    detail = "\n".join([refusal.detail, ending, textwrap.indent(fault.detail, "  ")])
    return replace(refusal, detail=detail.rstrip())


def _misses_what_is_outside(said: str, sandbox: Sandbox) -> bool:
    """Whether a module, a file or a variable that it did not find is there for the user."""
    solver = sandbox.solver
    levels = 1 + len(solver.snapshot.package) if solver.snapshot else 0
    beside = solver.path.parents[:levels] if solver.path and not solver.old_tree else ()
    if module := _MISSING_MODULE.search(said):
        name = module[1] if module[1].startswith("./") else module[1].replace(".", "/")
        paths = [folder / f"{name}{end}" for folder in beside for end in ("", ".py", ".js")]
        return any(map(os.path.exists, paths))
    if not solver.is_a_module:  # a judge gives a program no files or variables either
        return False
    if file := _MISSING_FILE.search(said):
        path = Path(file[1] or file[2])
        if path.is_relative_to(sandbox.home):
            return os.path.exists(readable.home_folder() / path.relative_to(sandbox.home))  # noqa: PTH110
        return not solver.old_tree and any(
            map(os.path.exists, (f / path for f in [*beside, Path.cwd()]))
        )
    variable = _MISSING_VARIABLE.search(said)
    return variable is not None and variable[1] in os.environ
