"""Read how a program's run ended: with an answer, or with a fault."""

import re
from typing import Literal

import msgspec

from bench.runners import posix
from bench.runners.build import Build
from bench.runners.interface import Fault
from bench.wording import clipped, one_line

_OUT_OF_MEMORY = re.compile(r"OutOfMemoryError|^MemoryError|heap out of memory|bad_alloc", re.M)
_SANITIZER_FAILURE = re.compile(
    r"Shadow ?[Mm]emory ?[Rr]ange|ASan runtime|loading shared libraries"
)
_SANITIZER_REPORT = re.compile(
    r"runtime error: (.+)"  # UBSan
    r"|ERROR: AddressSanitizer: (?!ABRT|stack-overflow|alloc-dealloc|out of memory)([\w-]+)"
    r"|^Error: ((?:.+\n)+)"  # the standard library's debug mode
    r"|/c\+\+/.*: (Assertion '.*' failed)",  # and its assertions
    re.M,
)


class Ending(msgspec.Struct):
    """The launcher's reply."""

    status: int
    limit: Literal["timeout", "memory", "output", "start"] | None
    seconds: float = 0
    peak_bytes: int = 0
    stdout: str = ""
    stderr: str = ""


def plain(ending: Ending, build: Build, seconds: float, megabytes: int) -> int | Fault:
    said = _in_users_terms(ending.stderr, build)
    if ending.limit == "start":
        return Fault("unavailable", f"it cannot be started: {clipped(said)}")
    if ending.limit == "timeout":
        return Fault("timeout", f"no answer within {seconds:.3g} s")
    if ending.limit == "memory" or (ending.status and _OUT_OF_MEMORY.search(said)):
        return Fault("memory", f"it took more than {megabytes:,} MB")
    if ending.limit == "output":
        return Fault("wrong", "it printed over 1 MB", _shown(ending.stdout))
    if status := ending.status:
        how = f"was killed by {posix.signal_name(-status)}" if status < 0 else f"exited ({status})"
        if ending.stdout.strip():
            how += f" after printing {_shown(ending.stdout)}"
            how += ". A judge wants exit status 0: does main return 0?" * (status > 0 and not said)
        detail = clipped(f"it {how}\n{said}")
        return Fault("crash", detail, outside_cause=posix.killed_from_outside(status))
    if re.fullmatch(r"\s*-?[0-9]{1,18}\s*", ending.stdout):
        return int(ending.stdout)
    if not ending.stdout.strip():
        return Fault("wrong", clipped(f"it printed no answer\n{said}"), "nothing")
    detail = "the output must be one integer and nothing else. Is there a debug line or a prompt?"
    return Fault("wrong", detail, _shown(ending.stdout))


def sanitized(ending: Ending, build: Build) -> Fault | None:
    """Only a sanitizer's report counts: this build is too slow and large for the limits."""
    said = _in_users_terms(ending.stderr, build)
    if ending.status and _SANITIZER_FAILURE.search(said):
        return Fault("unavailable", "the sanitizers cannot start on this system")
    report = _SANITIZER_REPORT.search(said) if ending.status else None
    if report is None:
        return None
    ((copy, name),) = build.renamed.items()
    line = re.search(rf"(?<![\w.]){re.escape(name)}:(\d+)", said)
    if line is None:  # with no line of the program's own, the sanitizer itself may be at fault
        return None
    what = " ".join(report[report.lastindex or 0].split())
    code = (build.folder / copy).read_text(encoding="utf-8").split("\n")[int(line[1]) - 1 :][:1]
    return Fault("undefined-behaviour", clipped(f"{line[0]}: {what}\n    {''.join(code).strip()}"))


def _in_users_terms(text: str, build: Build) -> str:
    for copy, name in build.renamed.items():
        in_scratch = rf"(?:{re.escape(str(build.folder.parent))}/\w+/)?\b{re.escape(copy)}"
        text = re.sub(in_scratch, name.replace("\\", r"\\"), text)
    return text


def _shown(output: str) -> str:
    output = output.strip()
    return '"' + one_line(output if len(output) < 60 else f"{output[:35]} ... {output[-20:]}") + '"'
