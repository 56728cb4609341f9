"""Tell from its text that a source has nothing with which to write, delete or start a process.

Only on a system with no sandbox does this matter: there, only such a source is edited and run. The
test errs on the side of refusing. It guards against accidents, and not against malice.
"""

import ast
import re
import warnings
from collections.abc import Collection
from pathlib import PurePosixPath

from bench.solvers.solver import Snapshot
from bench.submissions.code import bare

# The usual ways to read a board and to give a site its answer. No edit changes a string.
_INPUT_AND_OUTPUT = re.compile(
    r"""\bopen\((?:0|["'][^"'\n]*["'])(?:, *["']r[bt]?["'])?\)"""
    r"""|\bopen\(os\.environ\[["']OUTPUT_PATH["']\], *["']w["']\)|\bos\.(?:read|fstat)\b"""
    r"""|\bfreopen\("[^"\n]*", *"r[bt]?", *stdin\)"""
    r"""|\bofstream(?= +\w+\(getenv\("OUTPUT_PATH"\)\))"""
    r"""|\bnew +FileWriter\(System\.getenv\("OUTPUT_PATH"\)\)"""
    r"""|\bnew +(?:PrintWriter|PrintStream)\((?=\s*(?:System\.out|new +(?:Buffered|OutputS)))"""
    r"""|\bfs\.(?:readFileSync|createWriteStream(?=\(process\.env\.OUTPUT_PATH\)))"""
    r"""|(?:\bfs *= *)?\brequire\(["'](?:node:)?readline["']\)"""
    r"""|\bfs *= *require\(["'](?:node:)?fs["']\)"""
    r"""|\brequire\(["'](?:node:)?fs["']\)\s*\.readFileSync"""
)
_PYTHON_MODULES = {
    *("__future__", "array", "bisect", "collections", "copy", "dataclasses", "decimal", "enum"),
    *("fractions", "functools", "heapq", "itertools", "math", "operator", "os", "queue", "random"),
    *("re", "string", "sys", "threading", "time", "typing"),
    *("generators", "impls", "numba", "numpy", "scipy"),
}
_PYTHON_NAMES = re.compile(
    r"os|open\w*|exec|eval|compile|getattr|globals|vars|modules|__(?:import|builtins|globals)__"
    r"|save\w*|tofile|dump|memmap|ctypes\w*|f2py|io|unlink|rmdir|rename|touch|write_(?:text|bytes)"
)
_C_HEADERS = re.compile(
    r"bits/stdc\+\+\.h|\w+|(?:std\w+|string|limits|math|assert|ctype|memory)\.h"
)
_C_NAMES = re.compile(
    r"\b(?:f?open\w*|freopen\w*|creat\w?|[ow]?fstream|wofstream|\w*filebuf|filesystem|rename\w*"
    r"|unlink\w*|rmdir|mk(?:dir|s?temp)|f?truncate|f?ch(?:mod|own)|(?:sym)?link|system|_?popen"
    r"|v?fork|exec[lv]\w*|\w*spawn\w*|kill|syscall|dl(?:open|sym)|_*asm_*)\b"
    r"|(?<![.>\w])remove\b|##"
)
_NAMES = {
    **dict.fromkeys([".c", ".cpp", ".cc", ".cxx", ".h", ".hpp"], _C_NAMES),
    ".java": re.compile(
        r"\b(?:File(?!Reader|InputStream|NotFound)\w*|RandomAccessFile|Paths?|Runtime|Process\w*"
        r"|Formatter|nio|reflect|forName|getMethod|logging|prefs|zip|native|loadLibrary)\b"
        r"|\bnew +Print(?:Writer|Stream)\b|\bPrint(?:Writer|Stream)\s*(?:::|\{)"
    ),
    ".js": re.compile(
        r"\b(?:require|import|fs|eval|Function|binding|dlopen|kill|report|getBuiltinModule)\b"
    ),
}


def is_harmless(snapshot: Snapshot) -> bool:
    """Whether that holds for the source and for every helper of it."""
    helpers = {PurePosixPath(name).name for name in snapshot.texts} | snapshot.modules.keys()
    for name, text in snapshot.texts.items():
        suffix = snapshot.suffix if name == snapshot.path.name else PurePosixPath(name).suffix
        code = _INPUT_AND_OUTPUT.sub("harmless", text)
        if not (
            _python(code, helpers) if suffix == ".py" else _other(code, suffix.lower(), helpers)
        ):
            return False
    return True


def _python(source: str, helpers: Collection[str]) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    modules, names = [], []
    for node in nodes:
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
            names += [alias.name for alias in node.names if alias.asname]
        elif isinstance(node, ast.ImportFrom):
            modules.append(node.module or "")
            names += [*str(node.module).split("."), *(alias.name for alias in node.names)]
        elif isinstance(node, ast.Name | ast.Attribute):
            names.append(node.id if isinstance(node, ast.Name) else node.attr)
    known = (name in helpers or name.partition(".")[0] in _PYTHON_MODULES for name in modules)
    return all(known) and not any(map(_PYTHON_NAMES.fullmatch, names))


def _other(source: str, suffix: str, helpers: Collection[str]) -> bool:
    headers = re.findall(r"""(?m)^\s*#\s*include\s*([<"]?[^>"\s]*)""", source)
    known = (
        PurePosixPath(name[1:]).name in helpers
        or (name[:1] == "<" and _C_HEADERS.fullmatch(name[1:]))
        for name in headers
    )
    code = re.sub(r"(?m)^\s*#\s*include.*", "", bare(source))
    return suffix in _NAMES and all(known) and not _NAMES[suffix].search(code)
