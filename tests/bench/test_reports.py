import csv
import html
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from bench.report import markdown, page, plots, spreadsheet, terminal
from bench.results import store
from bench.results.schema import Timing
from bench.wording import duration, figure

FIXTURE = Path(__file__).parents[1] / "data/format-1.json"
RESULT = store.load(FIXTURE)
NAME = "=1|<script>alert(1)</script>[bold]*$x$*[a](b)\x1b[2J"
SHOWN = NAME.replace("\x1b", "\\x1b")
HOSTILE = store.decode(
    FIXTURE.read_bytes()
    .replace(b'"mine"', json.dumps(NAME).encode())
    .replace(b'"detail":""', b'"detail":' + json.dumps(f"```\n</pre>{NAME}").encode()),
    "hostile",
)


def test_names_stay_text_in_a_terminal():
    out = terminal.render(HOSTILE, width=200)
    assert SHOWN in out
    assert "\x1b" not in out


@pytest.mark.parametrize("width", [40, 60, 80])
def test_tables_fit_and_no_time_is_cut(width):
    out = terminal.render(RESULT, width)
    assert all(len(line) <= width for line in out.splitlines() if not line.startswith("replay"))
    assert all(duration(timing.seconds_per_board) in out for timing in RESULT.timings)
    assert out.isascii()


def test_names_stay_text_in_markdown():
    rendered = MarkdownIt("commonmark").enable("table").render(markdown.render(HOSTILE))
    assert f"<td>{html.escape(SHOWN)}</td>" in rendered
    assert not re.search("<script|<em|<a ", rendered)


def test_names_stay_text_in_a_spreadsheet():
    rows = list(csv.DictReader(io.StringIO(spreadsheet.render(HOSTILE))))
    assert {row["solver"] for row in rows} == {s.name for s in RESULT.solvers} - {"mine"} | {
        f"'{SHOWN}"
    }
    assert float(rows[0]["seconds_per_board"]) == RESULT.timings[0].seconds_per_board


def test_pytest_benchmark_loads_the_export(cli):
    cli("report", FIXTURE, "--format", "pytest-benchmark", "--out", "export.json")
    command = [sys.executable, "-m", "pytest_benchmark", "compare", "./export.json"]
    done = subprocess.run(command, cwd=cli.folder, capture_output=True, text=True, check=True)
    assert "mine[call-uniform-100]" in done.stdout


def test_a_report_never_overwrites_a_result(cli):
    cli.write(".bench/runs/0001.json", FIXTURE.read_bytes())
    assert "never overwritten" in cli("report", "--out", ".bench/runs/0001.json", status=2).stderr


def test_overtaking_needs_ranks_that_differ():
    ranks = {"a": [1, 1, 2], "b": [2, 1, 1], "c": [3, 1, 3]}
    timings = [
        Timing(solver=name, mode="call", family="f", cells=cells, seconds_per_board=1, rank=rank)
        for name in ranks
        for cells, rank in zip([10, 100, 1000], ranks[name], strict=True)
    ]
    assert plots.overtakes(timings) == ["b overtakes a between 10 and 1,000 cells."]


def test_figures():
    assert [figure(x) for x in (0.04321, 0.9996, 12.34, 12345)] == [
        "0.0432",
        "1.00",
        "12.3",
        "12,300",
    ]
    assert [duration(x) for x in (9.9996e-7, 0.0123, 90)] == ["1.00 us", "12.3 ms", "90.0 s"]


def test_the_page_fetches_nothing():
    assert not re.search(r"https?:|<script|<link|<img|@import|src=", page.render(HOSTILE))


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_the_page_in_a_browser(tmp_path):
    """A frame of each width holds the page, and a script outside reports what was laid out."""
    frames = "".join(
        f'<iframe width="{width}" srcdoc="{html.escape(page.render(HOSTILE))}"></iframe>'
        for width in (1200, 375)
    )
    script = """onload = () => document.title = JSON.stringify(
        [...document.querySelectorAll("iframe")]
        .map(({contentDocument: page}) => ({
            overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
            scripts: page.scripts.length,
            named: page.body.innerText.includes("<script>alert(1)"),
            drawn: ["#scaling svg", ".snake", ".ladder", ".route", ".dot"]
                .every(part => page.querySelector(part).getBoundingClientRect().width > 0)})))"""
    (tmp_path / "frames.html").write_text(
        f"<meta charset=utf-8><script>{script}</script>{frames}", encoding="utf-8"
    )
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = ["chromium", *flags, "--dump-dom", (tmp_path / "frames.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    seen = json.loads(re.search("<title>(.*?)</title>", dom)[1])
    assert seen == [{"overflow": 0, "scripts": 0, "named": True, "drawn": True}] * 2
