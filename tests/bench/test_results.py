"""Saved results, and `compare`."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import pytest
from bench.timing.compare import compare
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.errors import InputError
from bench.report import FORMATS
from bench.results import store

FIXTURE = (Path(__file__).parents[1] / "data/format-1.json").read_bytes()


def test_format_1_opens_whole():
    result, stored = store.decode(FIXTURE, "fixture"), json.loads(FIXTURE)

    def holds(new, old):
        if isinstance(old, dict):
            return all(holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return all(holds(*pair) for pair in zip(new, old, strict=True))
        return new == old

    assert result.timings and result.left_out
    assert holds(json.loads(store.encode(result)), stored)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FIXTURE[:500], "cut short"),
        (b'{"benchmarks": []}', "not a ladderbench result"),
        (b'{"format": 2}', "Upgrade ladderbench"),
        (b'{"x":' + b"[" * 100_000, "not a ladderbench result"),
    ],
    ids=["truncated", "foreign", "newer", "deep"],
)
def test_a_bad_file_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        store.decode(content, "file")


@given(st.binary() | st.integers(0, len(FIXTURE) - 2).map(lambda length: FIXTURE[:length]))
def test_any_bytes_give_our_own_error(content):
    with pytest.raises(InputError):
        store.decode(content, "file")


@settings(max_examples=200)
@given(st.data())
def test_a_damaged_result_is_refused_or_reported(draw):
    document = holder = json.loads(FIXTURE)
    while True:
        key = draw.draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
        if not (
            isinstance(holder[key], dict | list) and holder[key] and draw.draw(st.integers(0, 9))
        ):
            break
        holder = holder[key]
    holder[key] = draw.draw(
        st.sampled_from([None, 0, -1, 1e-30, 1e30, 2**62, "", "\x1b", [], {}, [[]]])
    )
    with suppress(InputError):
        result = store.decode(json.dumps(document).encode(), "file")
        compare(result, store.decode(FIXTURE, "fixture")).slowdowns(0.05)
        for name in set(FORMATS.values()) - {"page"}:
            assert "\x1b" not in import_module(f"bench.report.{name}").render(result)


def test_saving_at_once_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = store.decode(FIXTURE, "fixture")
    with ThreadPoolExecutor(8) as pool:
        paths = set(pool.map(store.save, [result] * 24))
    assert len(paths) == 24
    assert paths == set(store.RUNS.iterdir())
    assert all(store.load(path) == result for path in paths)


def edited(solver_times=1, machine_times=1):
    """The fixture with `mine` slower, or on a machine that is slower all round."""
    run = json.loads(FIXTURE)
    for timing in run["timings"]:
        times = machine_times * (solver_times if timing["solver"] == "mine" else 1)
        timing["seconds_per_board"] *= times
        for key, factor in ("seconds", times), ("yardstick", machine_times):
            timing["samples"][key] = [[t * factor for t in row] for row in timing["samples"][key]]
    return run


def compared(cli, new, status):
    cli.write(".bench/runs/0001.json", FIXTURE)
    cli.write(".bench/runs/0002.json", json.dumps(new))
    return " ".join(cli("compare", "--fail-over", "5%", status=status).stdout.split())


def test_the_gate_cancels_drift_and_trips_on_a_slowdown(cli):
    assert "No slowdown" in compared(cli, edited(machine_times=2.5), 0)
    assert "faster" in compared(cli, edited(solver_times=0.5), 0).partition("Old and new")[0]
    out = compared(cli, edited(solver_times=2, machine_times=0.4), 1)
    assert "mine is more than 5% slower" in out
    assert "python_bfs is more" not in out
    cli("compare", 1, ".bench/runs/0002.json")


def test_compare_says_what_differs(cli):
    new = edited()
    new["timings"] = [timing for timing in new["timings"] if timing["solver"] != "mine"]
    new["solvers"][0]["verdict"] = "wrong"
    new["seed"], new["versions"]["numpy"], new["machine"]["cores"] = 5, "9.9", "64"
    out = compared(cli, new, 1)
    for said in [
        "Only in the old run: mine",
        "mine has stopped being right",
        "boards differ",
        "then 9.9",
        "then 64",
    ]:
        assert said in out
