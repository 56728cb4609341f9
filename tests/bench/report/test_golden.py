"""Whole reports, held against saved copies. `pytest --update-golden` writes those anew."""

import re
from pathlib import Path

import pytest

from bench import api
from bench.report import render
from bench.report.formats import terminal

FOLDER = Path(__file__).parents[2] / "data/reports"


def body(page):
    """A page's markup, one tag to a line, without its style and its pictures."""
    page = re.sub(r"(?s)<(style|svg)\b.*?</\1>", r"<\1/>", page)
    return re.sub(r">\s*<", ">\n<", page) + "\n"


FORMS = {
    "txt": lambda path: terminal.render(api.load(path), full=False),
    "full.txt": lambda path: render("table", api.load(path)).decode(),
    "md": lambda path: render("markdown", api.load(path)).decode(),
    "csv": lambda path: render("csv", api.load(path)).decode(),
    "html": lambda path: body(render("html", api.load(path)).decode()),
}
REPORTS = [
    *(("check-many", form) for form in ("txt", "md", "csv")),
    *(("check-one", form) for form in ("txt", "md", "html")),
    *(("run", form) for form in ("txt", "full.txt")),
    *(("run-gate", form) for form in FORMS),
    *((name, form) for name in ("profile", "worst") for form in ("txt", "md", "html")),
]


@pytest.fixture
def golden(request):
    def compare(name, text):
        if request.config.option.update_golden:
            (FOLDER / name).write_text(text, encoding="utf-8")
        assert text == (FOLDER / name).read_text(encoding="utf-8")

    return compare


@pytest.mark.parametrize(("name", "form"), REPORTS)
def test_a_report(golden, name, form):
    golden(f"{name}.{form}", FORMS[form](FOLDER / f"{name}.json"))


def test_a_comparison(golden):
    old, new = (api.load(FOLDER / f"{name}.json") for name in ("run-gate", "run-again"))
    golden("compare.txt", api.compare(old, new, fail_over="5%").text())
