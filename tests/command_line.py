"""Run ladderbench's command line in a folder of its own."""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

from bench.cli import app

ROOT = Path(__file__).parents[1]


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
        if options:
            process = self.start(*arguments, stdin=subprocess.PIPE, **options)
            out, err = process.communicate(stdin, timeout=200)
            returned = process.returncode
        else:
            returned, out, err = self._in_process(arguments, stdin)
        assert returned == status, f"{out}\n{err}"
        assert "Traceback" not in err
        assert not list(self.scratch.iterdir())
        return subprocess.CompletedProcess(arguments, status, out, err)

    def _in_process(self, arguments, stdin):
        streams = {
            name: io.TextIOWrapper(io.BytesIO(content.encode()), "utf-8")
            for name, content in {"stdin": stdin, "stdout": "", "stderr": ""}.items()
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
