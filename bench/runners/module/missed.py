"""What an isolated module asked for and did not get, though it may have raised nothing."""

import os
import re
from pathlib import Path

from bench.runners.module.child import reads
from bench.runners.module.child.loading import Prepared
from bench.runners.module.preparing import isolation
from bench.runners.sandbox import readable
from bench.runners.sandbox.enclosure import Enclosure

_STRING = re.compile(r"""(?<=["'])[^"'\n]{1,200}(?=["'])""")


def withheld(prepared: Prepared, enclosure: Enclosure) -> list[str]:
    """The user's files, folders and $VARIABLES that it had to do without.

    Nothing shows a test of whether a file exists, so the names in its strings count too.
    """
    solver, seen = prepared.solver, reads.logged(prepared.log)
    if not (solver.snapshot and (apart := isolation(solver, enclosure))):
        return []
    source = "\n".join(solver.snapshot.texts.values())
    strings, here = set(_STRING.findall(source)), prepared.working_folder or Path.cwd()

    paths = [path for path in seen.files | seen.listed if not enclosure.can_read(path)]
    named = [name.lstrip("~/") for name in strings] if re.search(r"home\(|~|HOME", source) else []
    paths += filter(os.path.isfile, (readable.home_folder() / name for name in named))
    if solver.old_tree:
        parts = {part for string in strings for part in string.split("/")}
        others = [name for name in solver.old_tree.lacks if name in parts]
    else:
        others = [n for n in strings if os.path.isfile(n) and not os.path.exists(here / n)]  # noqa: PTH110, PTH113

    variables = strings.intersection(os.environ).difference(apart.env)
    if not prepared.library:  # whose calls of getenv cannot be seen
        variables &= seen.unset_variables
    return sorted(
        {*map(str, filter(os.path.exists, paths)), *others, *(f"${v}" for v in variables)}
    )


def refused(prepared: Prepared, enclosure: Enclosure) -> list[str]:
    """Those, and what it could not change or connect to. Caches beside a source do not count."""
    seen = reads.logged(prepared.log if enclosure.confined else None)
    changed = (path for path in seen.changed if "__pycache__" not in path.parts)
    return [
        *withheld(prepared, enclosure),
        *sorted(str(path) for path in changed if not enclosure.can_write(path)),
        *(["a network connection"] if seen.connected else []),
    ]
