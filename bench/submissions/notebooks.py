"""Solutions that are kept in a Markdown note or a notebook.

Each becomes a source of as many lines as the file, blank but for its own, so that every line
number points into the file.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bench.solvers import pyfile
from bench.submissions import classify
from bench.submissions.languages import BY_SUFFIX
from generators.sites import SITES

SUFFIXES = (".md", ".markdown", ".ipynb")
_BY_TAG = {
    **{suffix[1:]: suffix for suffix in BY_SUFFIX},
    **{language.name.lower(): language.suffixes[0] for language in BY_SUFFIX.values()},
    "python3": ".py",
    "csharp": ".cs",
    "golang": ".go",
    "node": ".js",
}
_MAGIC = re.compile(r"(?:%%?|!)[A-Za-z]")
_OTHER_LANGUAGE = re.compile(r"%%(?!time|capture|prun)")

Lines = dict[int, str]  # by their numbers in the file


@dataclass(frozen=True)
class Solution:
    line: int  # on which its code begins
    suffix: str  # of its language
    text: str


def solutions(path: Path, content: str) -> list[Solution]:
    parts = _of_a_notebook(content) if path.suffix.lower() == ".ipynb" else _fenced(content)
    found = []
    for line, suffix, lines in parts:
        if _is_a_solution(lines, suffix):
            count = max(content.count("\n") + 1, *lines)
            text = "\n".join(lines.get(number, "") for number in range(1, count + 1))
            found.append(Solution(line, suffix, text))
    return found


def untagged(content: str) -> list[int]:
    """The first lines of the blocks that look like solutions, but name no language."""
    blocks = ((line, lines) for line, tag, lines in _blocks(content) if not tag)
    return [
        line for line, lines in blocks if any(_is_a_solution(lines, s) for s in (".py", ".cpp"))
    ]


def _is_a_solution(lines: Lines, suffix: str) -> bool:
    return is_a_solution("\n".join(lines.values()), suffix)


def is_a_solution(text: str, suffix: str) -> bool:
    """As against a sample, a helper, or a fragment that a note discusses."""
    language = BY_SUFFIX[suffix]
    if any(s.function and classify.defines(text, language, s.function) for s in SITES.values()):
        return True
    if suffix != ".py":
        return classify.reads_input(text, language)
    signs = r"input\(|stdin|open\(0", "print|stdout", r"\b(?:for|while)\b"
    return all(re.search(sign, text) for sign in signs) or pyfile.why_a_program(text) is None


def _fenced(content: str) -> Iterator[tuple[int, str, Lines]]:
    return ((line, _BY_TAG[tag], code) for line, tag, code in _blocks(content) if tag in _BY_TAG)


def _blocks(content: str) -> Iterator[tuple[int, str, Lines]]:
    from markdown_it import MarkdownIt

    for token in MarkdownIt().disable("html_block").parse(content):
        tag = re.match(r"[\w+#]*", token.info.strip().lower())
        if token.type == "fence" and token.map and tag:
            first = token.map[0] + 2
            yield first, tag[0], dict(enumerate(token.content.split("\n")[:-1], first))


def _of_a_notebook(content: str) -> Iterator[tuple[int, str, Lines]]:
    """A solution may take several cells. It ends where the next one begins."""
    groups: list[Lines] = [{}]
    for cell in _code_cells(content):
        begins_anew = _is_a_solution(cell, ".py") or pyfile.reads_input("\n".join(cell.values()))
        if begins_anew and _is_a_solution(groups[-1], ".py"):
            groups.append({})
        groups[-1] |= cell
    earlier: Lines = {}
    for lines in filter(None, groups):
        yield min(lines), ".py", earlier | lines
        text = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
        earlier |= {number: lines.get(number, "") for number in pyfile.definitions(text)}


def _code_cells(content: str) -> Iterator[Lines]:
    """Jupyter writes each line of a cell on a line of its own. Otherwise they count on from 1."""
    rows = enumerate(content.split("\n"), 1)
    openings = [number for number, row in rows if row.lstrip().startswith('"source": ')]
    with suppress(ValueError, KeyError, TypeError):
        cells, first = json.loads(content)["cells"], 1
        for at, cell in enumerate(cells):
            if len(openings) == len(cells):
                first = max(first, openings[at] + 1)
            code = "".join(cell["source"]).removesuffix("\n").split("\n")
            is_python = cell["cell_type"] == "code" and not _OTHER_LANGUAGE.match(code[0])
            if is_python:
                yield {n: row for n, row in enumerate(code, first) if not _MAGIC.match(row)}
            first += len(code)
