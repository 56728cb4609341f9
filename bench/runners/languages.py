"""The table of languages. Each row says how to check or compile a source, and how to run it.

Commands are run in a folder that holds the source. In them, `{source}` is its name there,
`{origin}` the folder it came from, `{main}` the class with `main`, and `{memory}` the limit in MB.
"""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Command = tuple[str, ...]


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    install: str  # the Debian package
    compile: Command
    run: Command
    empty: str  # a program that does nothing, to measure start-up
    dialects: tuple[Command, ...] = ((),)  # further flags, tried in turn until one compiles
    sanitize: Command = ()  # further flags for a second, checked build
    stem: Callable[[str], str] = lambda _: "solution"  # what the source file must be called
    more_seconds: float = 0  # allowances for a slow or large runtime
    more_megabytes: int = 0


def _public_class(source: str) -> str:
    """javac wants a file named for its public top-level type."""
    literals = r'"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|//.*|/\*(?s:.*?)\*/'
    code = re.sub(literals, " ", source)
    declaration = r"\bpublic\s+(?:\w+\s+)*?(?:class|interface|enum|record)\s+([\w$]+)"
    for found in re.finditer(declaration, code):
        if code.count("{", 0, found.start()) == code.count("}", 0, found.start()):
            return found[1]
    return "Main"


_NATIVE = ("-O2", "-w", "-DONLINE_JUDGE", "-DBOJ", "-iquote", "{origin}", "{source}", "-lm")
_SANITIZERS = ("-O0", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
_PYTHON_SYNTAX = (
    "import sys; sys.tracebacklimit = 0; compile(open(0, 'rb').read(), '{source}', 'exec')"
)

LANGUAGES = [
    Language(
        name="C",
        suffixes=(".c",),
        install="gcc",
        compile=("gcc", *_NATIVE),
        dialects=(("-std=gnu11",), ("-std=gnu2x",)),
        sanitize=_SANITIZERS,
        run=("./a.out",),
        empty="int main(void) {}",
    ),
    Language(
        name="C++",
        suffixes=(".cpp", ".cc", ".cxx"),
        install="g++",
        compile=("g++", *_NATIVE),
        # C++14 comes last for the many programs with a global called `visit`, `size` or `data`.
        dialects=(("-std=gnu++17",), ("-std=gnu++2a",), ("-std=gnu++14",)),
        sanitize=(*_SANITIZERS, "-D_GLIBCXX_DEBUG", "-D_GLIBCXX_ASSERTIONS"),
        run=("./a.out",),
        empty="#include <iostream>\nint main() {}",
    ),
    Language(
        name="Java",
        suffixes=(".java",),
        install="default-jdk-headless",
        compile=(
            "javac",
            "-J-XX:-UsePerfData",
            "-encoding",
            "UTF-8",
            "-nowarn",
            "-d",
            ".",
            "{source}",
        ),
        run=(
            "java",
            # G1 can use the JDK's archived heap. With the quick compiler alone, a quarter of a
            # short run's time is saved.
            *("-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"),
            *("-Xss64m", "-Xmx{memory}m"),
            *("-DONLINE_JUDGE=1", "-cp", ".", "{main}"),
        ),
        # Neighbours come second: in a shared folder, someone's Queue.java would hide the JDK's.
        dialects=((), ("-sourcepath", "{origin}")),
        stem=_public_class,
        empty="class Main { public static void main(String[] arguments) {} }",
        more_seconds=1,
        more_megabytes=256,
    ),
    Language(
        name="Python",
        suffixes=(".py",),
        install="python3",
        compile=(sys.executable, "-I", "-S", "-c", _PYTHON_SYNTAX),
        run=(sys.executable, "-B", "{source}"),
        empty="",
        more_seconds=1,
        more_megabytes=32,
    ),
    Language(
        name="JavaScript",
        suffixes=(".js",),
        install="nodejs",
        compile=("node", "--check", "{source}"),
        run=("node", "--max-old-space-size={memory}", "{source}"),
        empty="",
        more_seconds=1,
        more_megabytes=256,
    ),
]
BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def sanitized_by_default(path: str) -> bool:
    return bool(BY_SUFFIX[Path(path).suffix.lower()].sanitize)
