"""What the library says in place of flags, and what it shows in a notebook."""

import sys
import threading
from types import SimpleNamespace

import pytest

from bench import api
from bench.jobs import notebook
from bench.jobs.keywords import blocks_in_keywords, in_keywords
from bench.report.blocks import Code, ShellCommand


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("If you trust it, add --no-sandbox.", "If you trust it, add no_sandbox=True."),
        ("--full lists the rows", "full=True lists the rows"),
        ("--cells: 'a --seed 1' is not", "cells: 'a --seed 1' is not"),
        ("with --cells 100..10000 --family local.", "with cells='100..10000' family='local'."),
        (
            "--mode batch needs it, and --boards N insists",
            "mode='batch' needs it, and boards=N insists",
        ),
        ("A longer --budget gives more", "A longer budget= gives more"),
        ("`git fetch --unshallow`, or --std=c11", "`git fetch --unshallow`, or --std=c11"),
        ("./mine --seed 3 is right. Use --seed 4", "./mine --seed 3 is right. Use seed=4"),
    ],
)
def test_flags_become_keywords(flags, keywords):
    assert in_keywords(flags, ["./mine --seed 3"]) == keywords


def test_a_job_becomes_a_call_and_other_commands_stay():
    others = [ShellCommand("patch -p1 --full < a.patch"), Code("usage: --full")]
    job = ShellCommand("ladderbench run 'my file.py' --baseline a.py@run:1 --cells 100 --sandbox")
    call = "run('my file.py', baseline='a.py@run:1', cells=100, sandbox=True)"
    assert blocks_in_keywords([job, *others]) == [ShellCommand(call), *others]


def test_an_error_speaks_to_its_reader(cli):
    with pytest.raises(api.InputError, match=r"^time_limit: 0 is not"):
        api.check(time_limit=0)
    assert "--time-limit: 0 is not" in cli("check", "--time-limit", 0, status=2).stderr


def test_a_notebook_shows_progress_and_then_clears_it(monkeypatch):
    shown, seen = [], threading.Event()

    def update(bundle, raw):
        shown.append(bundle)
        if "timing" in bundle["text/plain"]:
            seen.set()

    handle = SimpleNamespace(display=update, update=update)
    ipython = SimpleNamespace(
        get_ipython=lambda: SimpleNamespace(kernel=object()),
        display=SimpleNamespace(DisplayHandle=lambda: handle),
    )
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    monkeypatch.setattr(notebook, "_FIRST_SECONDS", 0)
    monkeypatch.setattr(notebook, "_REFRESH_SECONDS", 0.001)
    progress = notebook.progress()
    progress.show("timing <b>", 0.5)
    assert seen.wait(30)
    progress.close()
    assert '<progress value="0.500">' in shown[-2]["text/html"]
    assert "timing &lt;b&gt;" in shown[-2]["text/html"]
    assert shown[-1] == {"text/plain": ""}
