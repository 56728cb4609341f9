"""Which clock a sample is read from. All the clocks here are made up."""

from itertools import count

import pytest

from bench.runners.worker import timer


@pytest.mark.parametrize(
    ("waits", "is_fine", "seconds"),
    [([4, 4], True, 2), ([4, 5], True, 10), ([None, None], True, 10), ([4, 4], False, 10)],
    ids=["the core was taken", "it slept", "waits are not counted", "a coarse clock"],
)
def test_only_time_that_was_taken_from_it_is_left_out(monkeypatch, waits, is_fine, seconds):
    monkeypatch.setattr(timer, "perf_counter", count(step=10).__next__)
    monkeypatch.setattr(timer, "process_time", count(step=2).__next__)
    monkeypatch.setattr(timer.system, "outside_help", iter(waits).__next__)
    monkeypatch.setattr(timer, "_processor_clock_is_fine", lambda: is_fine)
    assert timer.Timer().seconds() == seconds
