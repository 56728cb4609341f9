"""Reword advice for the library, where `--no-sandbox` is `no_sandbox=True`."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import replace

from bench.options import JOBS, OPTIONS
from bench.report.blocks import Block, Card, Details, Paragraph, ShellCommand, Table
from bench.results.schema import SolverResult

_QUOTED = r"""(?<!\S)(?:'[^']*'|"[^"]*")"""
_FLAG = r"(?<![\w=-])--(?P<name>[a-z]+(?:-[a-z]+)*)(?![\w=-])(?: (?P<next>\w(?:[\w.,%]*[\w%])?))?"


def in_keywords(text: str, own_words: Iterable[str] = ()) -> str:
    """Reword the flags in a sentence, but not inside quotes or the user's own words."""

    def reword(found: re.Match[str]) -> str:
        name, word = (found["name"] or "").replace("-", "_"), found["next"]
        if name not in OPTIONS:
            return found[0]
        if word and _is_its_value(name, word):
            return _keyword(name, word)
        if not OPTIONS[name].metavar:
            name += "=True"
        elif not text.startswith(":", found.end("name")):
            name += "="
        return f"{name} {word}" if word else name

    kept = [re.escape(word) for word in own_words if "--" in word]
    return re.sub("|".join([*kept, _QUOTED, _FLAG]), reword, text)


def blocks_in_keywords(
    blocks: Iterable[Block], solvers: Iterable[SolverResult] = ()
) -> list[Block]:
    """Reword a report's sentences and its commands. Code and output stay as they are."""
    own = [text for solver in solvers for text in (solver.source, solver.name, solver.compiler)]

    def reword(block: Block) -> Block:
        match block:
            case Paragraph(text):
                return replace(block, text=in_keywords(text, own))
            case Table():
                return replace(block, notes=[in_keywords(note, own) for note in block.notes])
            case ShellCommand(text):
                return replace(block, text=_as_a_call(text))
            case Card(_, _, inside, remedy):
                return replace(block, blocks=[*map(reword, inside)], remedy=[*map(reword, remedy)])
            case Details(_, inside):
                return replace(block, blocks=[*map(reword, inside)])
        return block

    return [*map(reword, blocks)]


def _is_its_value(name: str, word: str) -> bool:
    if not (metavar := OPTIONS[name].metavar):
        return False
    return word[0].isdigit() or word in re.split("[|,]", metavar) or name == "family"


def _keyword(name: str, value: str) -> str:
    is_bare = value == OPTIONS[name].metavar or re.fullmatch(r"[1-9][0-9]*|0", value)
    return f"{name}={value if is_bare else repr(value)}"


def _as_a_call(command: str) -> str:
    """A command that starts a job, as a call of the library. Any other stays as it is."""
    if not command.startswith(tuple(f"ladderbench {job} " for job in JOBS.split())):
        return command
    try:
        _, job, *rest = shlex.split(command)
    except ValueError:
        return command
    words, solvers, keywords = iter(rest), [], []
    for word in words:
        flag, _, value = word.partition("=")
        name = flag.removeprefix("--").replace("-", "_")
        if not (flag.startswith("--") and name in OPTIONS):
            solvers.append(repr(word))
        elif OPTIONS[name].metavar:
            keywords.append(_keyword(name, value or next(words, "")))
        else:
            keywords.append(f"{name}=True")
    return f"{job}({', '.join([*solvers, *keywords])})"
