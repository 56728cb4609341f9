"""The operating system: processes, scratch folders, safe writing of files, and the machine's size.

The calls that depend on the platform are in `posix.py` and `windows.py`, under the same names, and
this package exports the right set. Those two files use only the standard library.
"""

import sys

if sys.platform == "win32":
    from bench.system.windows import *  # noqa: F403
else:
    from bench.system.posix import *  # noqa: F403
