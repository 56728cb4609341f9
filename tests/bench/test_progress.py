"""The progress bar of a run, on a fake clock."""

from bench.progress import Countdown
from tests.bench.fakes import Clock


def test_the_bar_only_moves_forwards_whatever_the_estimates():
    clock, readings = Clock(), []
    countdown = Countdown(clock)
    for left in 12, 3, 20, 2:
        countdown.expect(left)
        countdown.reach(0)
        for _ in range(3):
            clock.now += 1
            readings.append(countdown.read())
    shares, texts = zip(*readings, strict=True)
    assert 0 < shares[0] < shares[-1] < 1 and list(shares) == sorted(shares)
    assert texts[:2] == ("about 11 s left", "about 10 s left")
