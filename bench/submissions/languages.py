"""The table of languages. Each row says how to check or compile a source, and how to run it.

Commands are run in a folder that holds the source. In them, `{source}` is its name there, `{copy}`
the folder with its snapshot, `{origin}` the folder it came from, `{main}` the class with `main`,
`{memory}` the limit in MB, `{child}` the source of warm servers, and `{cache}` a lasting folder.
"""

import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench import system
from bench.solvers.solver import Snapshot
from bench.submissions import typescript
from bench.submissions.code import has_classless_main, public_class
from bench.submissions.syntax import GRAMMARS, Tree

Command = tuple[str, ...]
DEPENDENCIES = "dependencies.d"  # where a compiler lists the files that it read


@dataclass(frozen=True)
class Dialect:
    flags: Command = ()
    older: str = ""  # its name, if it is older than the judge's usual choice


@dataclass(frozen=True)
class Runtime:
    judge_seconds: float = 0  # what the judge allows on top of the default time limit
    more_seconds: float = 0  # the allowance on top of a limit that the user set
    more_megabytes: int = 0
    cost: int = 1  # about how many times as long a run takes as a native program's


@dataclass(frozen=True)
class Outdated:
    """A compiler that may refuse a program which a judge's would take."""

    version: str  # a pattern in what it says of itself
    newer: str  # what to install
    matters: Callable[[str], bool] = lambda _: True  # for this source


_VIRTUAL_MACHINE = Runtime(judge_seconds=2, more_seconds=1, more_megabytes=256, cost=40)


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    install: str  # what to install, as the end of a sentence
    compile: Command
    run: Command
    empty: str  # a program that does nothing: the control, and the measure of start-up
    dialects: tuple[Dialect, ...] = (Dialect(),)  # tried in turn until one compiles
    site_dialects: tuple[Dialect, ...] = ()  # tried after those, for a site's bare function
    sanitize: tuple[Command, ...] = ()  # further flags for a checked build: the first that works
    stem: Callable[[str], str] = lambda _: "solution"  # what the source file must be called
    env: Mapping[str, str] = field(default_factory=dict)  # for the compiler
    cache_markers: tuple[str, ...] = ()  # empty files that its compiler must find in `{cache}`
    variables: tuple[str, str] | None = None  # in which users name its compiler, and more flags
    takes_cflags: bool = False
    named: tuple[Path, ...] = ()  # the files and folders in the user's flags
    needs_neighbours: bool = False  # no flag tells its compiler where the source's folder is
    runtime: Runtime = field(default_factory=Runtime)
    warm: Command = ()  # a server that runs many boards without starting again
    build_warm: Command = ()  # run once in a job, in the folder that `{server}` stands for
    driver: str = ""  # the template that calls a site's function
    only_for: str = ""  # the one site whose function it can call
    function_name: Callable[[str], str] = str  # from the name that the site gives it in Java
    translate: Callable[[str], str] = str  # into what the compiler takes, line for line
    saved_as: str = ""  # the suffix of that
    project: tuple[str, ...] = ()  # files from `{child}` that must lie beside the source
    outdated: Outdated | None = None
    library: Command = ()  # builds a function that is called in process
    glue: str = ""  # the template that exports such a function
    max_cells: str = "MAX_CELLS = 100"  # the line that limits such a function to small boards


_NEIGHBOURS = ("-iquote", "{copy}", "-iquote", "{origin}", "-MMD", "-MF", DEPENDENCIES)
_NATIVE = (
    "-O2",
    "-w",
    "-DONLINE_JUDGE",
    "-DBOJ",
    *_NEIGHBOURS,
    "{source}",
    "-lm",
    *system.LINKER_FLAGS,
)
_BUILT = (f"./{system.EXECUTABLE}",)
_SHARED = ("-O3", "-march=native", "-shared", "-fPIC", "-fvisibility=hidden", *_NEIGHBOURS)
_SANITIZERS = ("-O0", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
_LIBRARY_CHECKS = ("-O0", "-g", "-include", "{child}/include/checks.h")
_SUPPLIED = ("-idirafter", "{child}/include")  # bits/stdc++.h, for a library that has none
# The judge's gcc only warns of these, where gcc 14 and clang refuse them.
_OLD_C = tuple(
    f"-Wno-error={warning}"
    for warning in (
        *("implicit-function-declaration", "implicit-int"),
        *("int-conversion", "incompatible-pointer-types"),
    )
)
_PYTHON_SYNTAX = (
    "import sys; sys.tracebacklimit = 0; compile(open(0, 'rb').read(), '{source}', 'exec')"
)
# G1 can use the JDK's archived heap. The quick compiler alone saves a quarter of a short run.
_JVM = (
    *("java", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx{memory}m"),
    *("-DONLINE_JUDGE=1", "-DBOJ=1"),
    *("-Duser.home=.", "-Djava.io.tmpdir=."),  # since it heeds neither HOME nor TMPDIR
)
_JAVAC = (
    *("javac", "-J-XX:-UsePerfData", "-J-XX:TieredStopAtLevel=1"),
    *("-encoding", "UTF-8", "-nowarn", "-d", "."),
)
_RUST_OUTPUT = f"--emit=link={system.EXECUTABLE},dep-info={DEPENDENCIES}"
_NODE = ("node", "--max-old-space-size={memory}")

LANGUAGES = [
    Language(
        name="C",
        suffixes=(".c",),
        install="it (on Debian: apt install gcc)",
        variables=("CC", "CFLAGS"),
        takes_cflags=True,
        compile=("gcc", *_NATIVE, *_OLD_C),
        dialects=(
            Dialect(("-std=gnu11",)),
            Dialect(("-std=gnu2x",)),
            Dialect(("-std=gnu11", "-fpermissive")),
        ),
        sanitize=(_SANITIZERS,),
        run=_BUILT,
        empty="#include <stdio.h>\nint main(void) {}",
        library=("gcc", *_SHARED, "-Werror=incompatible-pointer-types", "{source}", "-lm"),
        glue="glue.c",
        driver="site.c",
        only_for="leetcode",
        max_cells="#define MAX_CELLS 100",
    ),
    Language(
        name="C++",
        suffixes=(".cpp", ".cc", ".cxx"),
        install="it (on Debian: apt install g++)",
        variables=("CXX", "CXXFLAGS"),
        takes_cflags=True,
        compile=("g++", *_NATIVE, *_SUPPLIED),
        dialects=(
            Dialect(("-std=gnu++17",)),
            Dialect(("-std=gnu++2a",)),
            Dialect(("-std=gnu++14",), "C++14"),  # a global `visit`, `size` or `data`
            Dialect(("-std=gnu++11",), "C++11"),  # `gets`
        ),
        sanitize=((*_SANITIZERS, *_LIBRARY_CHECKS), _LIBRARY_CHECKS),
        run=_BUILT,
        empty="#include <iostream>\nint main() {}",
        driver="site.cpp",
        # The driver includes only the usual headers, which is twice as quick.
        site_dialects=(Dialect(("-std=gnu++2b", "-include", "bits/stdc++.h")),),
        library=("g++", *_SHARED, *_SUPPLIED, "-std=gnu++2a", "{source}"),
        glue="glue.c",
        max_cells="#define MAX_CELLS 100",
    ),
    Language(
        name="Java",
        suffixes=(".java",),
        install="it (on Debian: apt install default-jdk-headless)",
        compile=(*_JAVAC, "{source}"),
        run=(*_JVM, "-Xss512m", "-cp", ".", "{main}"),
        # Neighbours come second: in a shared folder, someone's Queue.java would hide the JDK's.
        # The copy is tried alone too, since a module-info.java in the origin changes javac's mode.
        dialects=(
            Dialect(),
            Dialect(("-sourcepath", "{copy}")),
            Dialect(("-sourcepath", f"{{copy}}{os.pathsep}{{origin}}")),
        ),
        stem=public_class,
        empty="class Main { public static void main(String[] arguments) {} }",
        runtime=_VIRTUAL_MACHINE,
        warm=(*_JVM, "-cp", "{server}", "Warm", "{main}"),
        build_warm=(*_JAVAC, "{child}/Warm.java"),
        driver="site.java",
        outdated=Outdated(r"javac (?:1|2[0-4])", "JDK 25 or later", has_classless_main),
    ),
    Language(
        name="Python",
        suffixes=(".py",),
        install="it (on Debian: apt install python3)",
        compile=(sys.executable, "-I", "-S", "-c", _PYTHON_SYNTAX),
        run=(sys.executable, "-B", "{source}"),
        empty="",
        runtime=Runtime(judge_seconds=4, more_seconds=1, more_megabytes=32, cost=15),
        warm=(sys.executable, "-B", "{child}/warm.py"),
        driver="site.py",
    ),
    Language(
        name="JavaScript",
        suffixes=(".js",),
        install="it (on Debian: apt install nodejs)",
        compile=("node", "--check", "{source}"),
        run=(*_NODE, *system.NODE_FLAGS, "{source}"),
        empty="",
        runtime=Runtime(judge_seconds=4, more_seconds=1, more_megabytes=256, cost=20),
        warm=(*_NODE, "{child}/warm.js"),
        driver="site.js",
    ),
    Language(
        name="Rust",
        suffixes=(".rs",),
        install="it (on Debian: apt install rustc)",
        variables=("RUSTC", "RUSTFLAGS"),
        compile=("rustc", "-O", "-Awarnings", _RUST_OUTPUT, "{source}"),
        needs_neighbours=True,
        dialects=tuple(Dialect((f"--edition={year}",)) for year in (2021, 2018, 2015, 2024)),
        run=_BUILT,
        empty="fn main() {}",
        library=(
            *("rustc", "-Copt-level=3", "-Ctarget-cpu=native", "-Awarnings", "--edition=2021"),
            *("--crate-type=cdylib", _RUST_OUTPUT, "{source}"),
        ),
        glue="glue.rs",
        driver="site.rs",
        only_for="leetcode",
        function_name=lambda name: re.sub("(?=[A-Z])", "_", name).lower(),
        max_cells="const MAX_CELLS: i32 = 100;",
    ),
    Language(
        name="Go",
        suffixes=(".go",),
        install="it (on Debian: apt install golang-go)",
        compile=("go", "build", "-o", system.EXECUTABLE, "{source}"),
        env={"GOCACHE": "{cache}/go", "GO111MODULE": "off", "GOTOOLCHAIN": "local"},
        run=_BUILT,
        empty="package main\nfunc main() {}",
        runtime=Runtime(judge_seconds=2, more_megabytes=64),
        driver="site.go",
        only_for="leetcode",
    ),
    Language(
        name="Kotlin",
        suffixes=(".kt",),
        install="Kotlin 1.9 or later",
        compile=("kotlinc", "-nowarn", "-include-runtime", "-d", "solution.jar", "{source}"),
        run=(*_JVM, "-Xss512m", "-jar", "solution.jar"),
        empty="fun main() {}",
        outdated=Outdated(r"kotlinc-jvm 1\.[0-8]\b", "Kotlin 1.9 or later"),
        driver="site.kt",
        only_for="leetcode",
        runtime=_VIRTUAL_MACHINE,
    ),
    Language(
        name="C#",
        suffixes=(".cs",),
        install="it, or better the .NET SDK",
        compile=("mcs", "-optimize+", "-warn:0", "-codepage:utf8", "-out:a.exe", "{source}"),
        run=("mono", "a.exe"),
        empty="class Program { static void Main() {} }",
        runtime=_VIRTUAL_MACHINE,
        outdated=Outdated("", "the .NET SDK, so that dotnet is on the PATH"),
        driver="site.cs",
        only_for="leetcode",
        function_name=lambda name: name[0].upper() + name[1:],
    ),
]
LANGUAGES += [
    replace(
        language,
        name="TypeScript",
        suffixes=(".ts",),
        translate=typescript.without_types,
        saved_as=".js",
    )
    for language in LANGUAGES
    if language.name == "JavaScript"
]
BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def installed(language: Language) -> Language:
    """C# is built with dotnet where that is present, and otherwise with Mono."""
    if language.name != "C#" or not shutil.which("dotnet"):
        return language
    return replace(
        language,
        compile=("dotnet", "build", "-nologo", "-v:q", "-nodeReuse:false", "-o", "out"),
        run=("dotnet", "out/solution.dll"),
        project=("solution.csproj",),
        env={
            "DOTNET_CLI_HOME": "{cache}",
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_NOLOGO": "1",
            "XDG_DATA_HOME": "{cache}",
        },
        # Without it, NuGet takes a lock in /tmp, which the sandbox does not allow.
        cache_markers=("NuGet/Migrations/1",),
        outdated=None,
    )


def max_cells_line(path: Path | None) -> str:
    language = BY_SUFFIX.get(path.suffix.lower() if path else "", BY_SUFFIX[".py"])
    return language.max_cells


def tree_of(snapshot: Snapshot | None) -> Tree | None:
    """None if there is no source, or no grammar for its language."""
    if snapshot is None:
        return None
    language = BY_SUFFIX.get(snapshot.suffix)
    if language is None or language.name not in GRAMMARS:
        return None
    return Tree(snapshot.text, language.name, snapshot.lines)
