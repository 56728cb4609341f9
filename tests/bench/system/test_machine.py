"""The machine's trouble is not the solver's."""

import errno
import os
import resource
import shutil
import subprocess
import sys

import pytest

from bench.system import machine
from bench.system.posix import quoted

QUICK = ["python_bfs", "--boards", 5, "--family", "uniform"]


@pytest.mark.parametrize(("name", "tool"), [("Right.java", "javac"), ("right.c", "gcc")])
def test_a_broken_toolchain_is_no_compile_error(cli, data, name, tool):
    for each in tool, "java":
        (
            cli.folder / cli.write(f"bin/{each}", "#!/bin/sh\necho No runtime is present; exit 1")
        ).chmod(0o755)
    done = cli("check", data / "programs" / name, status=2, env={"PATH": str(cli.folder / "bin")})
    assert "cannot build even an empty program" in done.stdout
    assert "No runtime is present" in done.stdout


@pytest.mark.skipif(not shutil.which("gcc"), reason="gcc is not on the PATH")
def test_the_stack_is_raised_as_far_as_the_system_allows(cli, data):
    deep = "int deep(int n) { volatile char a[999]; a[0] = 0; return n ? deep(n - 1) + a[0] : 0; }"
    source = (
        (data / "programs/right.c")
        .read_text()
        .replace("int main(void) {", f"{deep}\nint main(void) {{ deep(20000);")
    )
    limit = resource.RLIMIT_STACK, (2**23, 2**26)
    cli(
        "check",
        cli.write("a.c", source),
        "--boards",
        4,
        preexec_fn=lambda: resource.setrlimit(*limit),
    )


def test_a_launcher_that_cannot_start_is_not_the_programs_crash(cli, data, monkeypatch, tmp_path):
    monkeypatch.setattr("bench.system.launcher", lambda _: ["false"])
    assert "launches programs" in cli("check", data / "programs/right.py", status=2).stdout


def test_a_full_temporary_folder_costs_only_one_solvers_result(cli, data, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("bench.submissions.launcher_handle.Launcher._tidy", full)
    cli("check", data / "programs/right.py", *QUICK, status=2)
    assert "the temporary folder is full" in cli.solvers["right"]["detail"]
    assert cli.solvers["python_bfs"]["verdict"] == "ok"


def test_trouble_in_the_middle_of_timing_keeps_the_finished_rounds(cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("bench.timing.audit.audit", full)
    assert "is full" in cli("run", "python_bfs", "--quick", "--cells", 100, status=2).stderr
    assert cli.result["timings"]


@pytest.mark.parametrize(
    "contents",
    [
        {
            "a/memory.max": "900",
            "a/memory.current": "500",
            "a/memory.stat": "inactive_file 100",
            "cpu.max": "150000 100000",
            "memory.max": "max",
        },
        {
            "memory/memory.limit_in_bytes": "900",
            "memory/memory.usage_in_bytes": "400",
            "cpu/cpu.cfs_quota_us": "50000",
            "cpu/cpu.cfs_period_us": "100000",
        },
    ],
    ids=["v2", "v1"],
)
def test_a_containers_limits_count(cli, monkeypatch, contents):
    for name, content in {**contents, "own": "0::/a/b\n"}.items():
        cli.write(name, content)
    monkeypatch.setattr(machine, "CGROUP_ROOT", cli.folder)
    monkeypatch.setattr(machine, "CGROUP_MEMBERSHIP", cli.folder / "own")
    assert (machine.free_bytes(), machine.cores()) == (500, 1)


@pytest.mark.parametrize("name", [b"tab\tname.py", b"\xff%s'.py", "내 풀이 $x.py".encode()])
def test_a_replay_names_the_very_file(name):
    echo = f"{sys.executable} -c 'import os, sys; os.write(1, os.fsencode(sys.argv[1]))' "
    assert subprocess.check_output(["sh", "-c", echo + quoted(os.fsdecode(name))]) == name
