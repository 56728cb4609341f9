"""On a system with no sandbox, an edited copy runs only if its source could do no harm."""

import shutil
from pathlib import Path

import pytest

from bench.solvers.solver import Solver
from bench.submissions.access import take_snapshot
from bench.submissions.classify import is_harmless
from bench.submissions.languages import is_code

pytestmark = pytest.mark.usefixtures("no_landlock")
BRIEF = "--boards", 8, "--cells", 100
SAID = "This system has no sandbox"


def harmless(name, source, **helpers):
    files = {name: source, **{f"{stem}.py": text for stem, text in helpers.items()}}
    read = {file: text.encode() for file, text in files.items()}.get
    snapshot = take_snapshot(Path("/folder", name).absolute(), read)
    return is_harmless(Solver(name, "program", name, "", "", snapshot=snapshot))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "from pathlib import Path\nfor old in logs[:-3]: old.unlink()"),
        ("a.py", "import os\nif RESET: os.remove(name)"),
        ("a.py", "import os as system"),
        ("a.py", "from os import remove"),
        ("a.py", "import shutil"),
        ("a.py", "import logging"),
        ("a.py", "open('log', 'w')"),
        ("a.py", "open(name, mode)"),
        ("a.py", "import numpy as np\nnp.save('table', table)"),
        ("a.py", "__import__('os')"),
        ("a.c", 'int main() { if (RESET) remove("log"); }'),
        ("a.c", 'int main() { freopen("out.txt", "w", stdout); }'),
        ("a.c", "#include <unistd.h>"),
        ("a.c", '#include "elsewhere.h"'),
        ("a.cpp", "int main() { std::ofstream out(name); }"),
        ("a.cpp", "int main() { std::filesystem::remove_all(name); }"),
        ("a.cpp", 'int main() { system("ls"); }'),
        ("a.cpp", "int main() { std::remove(name); }"),
        ("A.java", "class A { void f() { new File(name).delete(); } }"),
        ("A.java", 'class A { Object out = new PrintWriter("log"); }'),
        ("A.java", "class A { Object out = Runtime.getRuntime().exec(line); }"),
        ("a.js", 'const fs = require("fs"); fs.rmSync(name);'),
        ("a.js", 'const { rmSync } = require("fs");'),
        ("a.js", 'require("child_process").execSync(line);'),
        ("a.go", "package main"),
    ],
)
def test_a_source_that_could_do_harm_is_seen_to(name, source):
    assert not harmless(name, source)


def test_so_is_one_whose_helper_could():
    assert harmless("a.py", "import helper", helper="import math")
    assert not harmless("a.py", "import helper", helper="import shutil")


def test_ordinary_solutions_are_harmless(data):
    folders = ["programs", "slips", "misjudged/faults", "misjudged/sites"]
    paths = [path for folder in folders for path in (data / folder).iterdir()]
    sources = [path for path in paths if is_code(path.name)]
    assert len(sources) > 30
    assert [path.name for path in sources if not harmless(path.name, path.read_text())] == []


def test_a_harmful_source_is_judged_but_never_edited(cli, home, data):
    log = home / "ladderbench-demo.log"
    log.touch()
    source = (data / "misjudged/harm/switched_off.py").read_text()
    cli.write("mine.py", source.replace("Path.home()", f"Path({str(home)!r})"))
    out = " ".join(cli("check", "mine.py", *BRIEF, status=1).stdout.split())
    (failure,) = cli.solvers["mine"]["failures"]
    assert (failure["patch"], failure["line"], log.exists()) == (None, None, True)
    assert (out.count(SAID), "No edited copy of it was run" in out) == (1, True)

    cli.write("mine.py", source)
    assert SAID not in cli("check", "mine.py", *BRIEF, "--no-sandbox", status=1).stdout
    assert cli.solvers["mine"]["failures"][0]["patch"]
    assert log.exists()  # even then, an edited copy has a scratch HOME


def test_a_harmless_source_is_repaired_and_the_report_says_it_once(cli, data):
    right = (data / "programs/right.py").read_text()
    cli.write("class/a.py", right.replace("(1, 7)", "(1, 8)"))
    cli.write("class/b.py", right)
    cli.write("class/c.py", f"open('test.txt')\n{right}")
    assert cli("check", "class", *BRIEF, status=2).stdout.count(SAID) == 1
    assert [s["verdict"] for s in cli.solvers.values()] == ["wrong", "ok", "unavailable"]
    assert cli.solvers["a"]["failures"][0]["patch"]
    assert not any(solver["confined"] for solver in cli.solvers.values())


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on the PATH")
def test_a_harmful_source_gets_no_counting_copy(cli, data):
    cli.write("a.js", 'require("fs").rmSync;\n' + (data / "programs/right.js").read_text())
    assert "add --no-sandbox" in cli("profile", "a.js", status=2).stdout


def test_the_users_own_right_module_needs_no_word_of_it(cli):
    assert SAID not in cli("check", cli.solver("mine", "return right(board)"), *BRIEF).stdout
