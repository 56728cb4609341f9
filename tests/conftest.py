import contextlib
import io
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from bench.boards.plan import Plan
from bench.cli import app
from bench.runners.forking import ForkParent
from bench.system import machine
from tests.bench import fakes

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


def pytest_addoption(parser):
    parser.addoption("--toolchains", action="store_true", help="also test the slow toolchains")
    parser.addoption("--update-golden", action="store_true", help="rewrite the saved reports")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "shared_cli" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    if not config.option.toolchains:
        items[:] = [item for item in items if not item.get_closest_marker("toolchains")]


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """The whole suite runs on every core. Tests that look at one slow command stay together."""
    whole_suite = not config.option.file_or_dir and not hasattr(config, "workerinput")
    if whole_suite and getattr(config.option, "numprocesses", 0) is None:
        config.option.numprocesses = machine.cores()
    return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    """Benchmarks are timed only when tests/benchmarks is asked for. Otherwise each runs once."""
    if not any("benchmarks" in Path(argument).parts[-2:] for argument in config.args):
        config.option.benchmark_disable = True


class Cli:
    """The real command line, in a folder of its own, with a scratch folder that can be watched."""

    def __init__(self, base):
        self.folder, self.scratch = base / "work", base / "scratch"
        self.folder.mkdir()
        self.scratch.mkdir()
        self.env = {
            **os.environ,
            "PYTHONPATH": str(ROOT),
            "TMPDIR": str(self.scratch),
            "COLUMNS": "80",
            "PYTHONDONTWRITEBYTECODE": "",  # or hundreds of processes would each compile the source
        }

    def start(self, *arguments, env=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [sys.executable, "-m", "bench", *map(str, arguments)]
        env = {**self.env, **dict(env)}
        return subprocess.Popen(command, cwd=self.folder, env=env, encoding="utf-8", **options)

    def __call__(self, *arguments, status=0, stdin="", **options):
        """It runs in this process, which is quicker, unless it needs surroundings of its own."""
        if stdin or options:
            process = self.start(*arguments, stdin=subprocess.PIPE, **options)
            out, err = process.communicate(stdin, timeout=200)
            returned = process.returncode
        else:
            returned, out, err = self._in_process(arguments)
        assert returned == status, f"{out}\n{err}"
        assert "Traceback" not in err
        assert not list(self.scratch.iterdir())
        return subprocess.CompletedProcess(arguments, status, out, err)

    def _in_process(self, arguments):
        streams = {
            name: io.TextIOWrapper(io.BytesIO(), "utf-8") for name in ("stdin", "stdout", "stderr")
        }
        with (
            contextlib.chdir(self.folder),
            mock.patch.dict(os.environ, self.env),
            mock.patch.object(tempfile, "tempdir", str(self.scratch)),
            mock.patch.multiple(sys, argv=["ladderbench", *map(str, arguments)], **streams),
        ):
            status = app.status()
        out, err = (streams[name].detach().getvalue().decode() for name in ("stdout", "stderr"))
        return status, out, err

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def solver(self, name, body, prelude=""):
        """A module solver whose `solve` is `body`, where `right(board)` is the right answer."""
        head = f"import os, sys, time\nfrom impls.python_levels import solve as right\n{prelude}\n"
        lines = "".join(f"    {line}\n" for line in body.splitlines())
        return self.write(f"{name}.py", f"{head}def solve(board):\n{lines}")

    def commit(self, folder=None, subject="all"):
        """Commit the whole folder with git, and return the commit."""
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
        git += ["-C", folder or self.folder]
        for command in ["init", "-q"], ["add", "."], ["commit", "-qm", subject]:
            subprocess.run([*git, *command], check=True)
        return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()

    @property
    def result(self):
        return json.loads(max((self.folder / ".bench/runs").glob("*.json")).read_bytes())

    @property
    def solvers(self):
        return {solver["name"]: solver for solver in self.result["solvers"]}


def brief_plans(plan, cases, count):
    return [Plan(site=plan.site, seed=1, boards=30)], [Plan(site=plan.site, boards=0, cases=cases)]


@pytest.fixture(scope="session", autouse=True)
def small_budgets():
    """Less of the same work, for jobs in this process. Subprocesses have the real budgets.

    It yields the real values, for a test that wants one back.
    """
    smaller = {
        "bench.timing.planning._QUICK": (4, 1.5),
        "bench.runners.session.Session.next_parent": lambda _: ForkParent(0),
        "bench.check.sweep.MOST_STOPS": 3,
        "bench.check.confirm._REPEATS": 2,
        "bench.check.confirm._REPLAYS": 2,
        "bench.check.counterexample.RUNS": 40,
        "bench.check.counterexample.RUNAWAY_RUNS": 1,
        "bench.submissions.warm.FRESH_BOARDS": 2,
        "bench.diagnose.repair.search._FIRST_WAVE": 12,
        "bench.diagnose.repair.search._SCREENING_BOARDS": 30,
        "bench.diagnose.repair.verify.ATTACKS": 20,
        "bench.diagnose.repair.verify.ATTACKS_ON_A_NUMBER": 20,
        "bench.diagnose.repair.verify._plans": brief_plans,
    }
    real = {name: pkgutil.resolve_name(name) for name in smaller}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in smaller.items():
            patch.setattr(name, value)
        yield real


@pytest.fixture
def real_budget(small_budgets, monkeypatch):
    """Call it with the last parts of the names of budgets that are this test's subject."""

    def restore(*names):
        for name in names:
            (whole,) = (each for each in small_budgets if each.endswith(f".{name}"))
            monkeypatch.setattr(whole, small_budgets[whole])

    return restore


@pytest.fixture(scope="module")
def verdicts_only():
    """For a file that is not about explanations: no board is shrunk and no line is looked for."""
    with (
        mock.patch(
            "bench.check.counterexample.shrink", lambda boards, *_, **__: (boards[0], False)
        ),
        mock.patch("bench.jobs.checking.locate_line", lambda failure, _: failure),
    ):
        yield


@pytest.fixture(scope="module")
def short_first_call():
    """For a file whose solvers set nothing up, so that one which hangs is stopped sooner."""
    with mock.patch("bench.runners.session.FIRST_CALL_SECONDS", 0.5):
        yield


@pytest.fixture(scope="module")
def no_sanitizers():
    """For a file that is not about undefined behaviour. That build takes longer than all else."""
    with mock.patch("bench.submissions.build._sanitized", return_value=None):
        yield


@pytest.fixture
def fake_timing():
    """For a `run` whose subject is not the timing itself."""
    with fakes.fake_timing():
        yield


@pytest.fixture
def no_landlock(monkeypatch):
    """As on a Mac, on Windows, or on a Linux that has Landlock turned off."""
    monkeypatch.setattr("bench.system.landlock.version", lambda: 0)


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path)


@pytest.fixture
def home(cli):
    """An empty HOME for the commands of `cli`."""
    folder = cli.folder.with_name("home")
    folder.mkdir()
    cli.env["HOME"] = str(folder)
    return folder


@pytest.fixture(scope="module")
def shared_cli(tmp_path_factory):
    """For one slow command whose outcome several tests look at."""
    return Cli(tmp_path_factory.mktemp("shared"))


@pytest.fixture(scope="session")
def data():
    return ROOT / "tests" / "data"
