import pkgutil
from collections import deque
from functools import cache
from importlib import import_module

import pytest

from bench.boards.plan import Plan
from impls import wrong


class Runaway(Exception):
    pass


class CappedQueue(deque):
    """No search that queues a cell once gets near this."""

    def append(self, item):
        if len(self) > 20_000:
            raise Runaway
        super().append(item)


@cache
def loaded(chunk):
    return list(zip(*chunk.load(), strict=True))


def boards(site, seed):
    """The fewest that a default check tries. They are made only as far as they are needed."""
    for chunk in Plan(seed=seed, site=site).generated("program"):
        yield from loaded(chunk)


@pytest.mark.xdist_group("mistakes")  # they share their boards
@pytest.mark.parametrize("name", [found.name for found in pkgutil.iter_modules(wrong.__path__)])
def test_a_default_check_catches_it_on_every_seed(name, monkeypatch):
    mistake = import_module(f"impls.wrong.{name}")
    monkeypatch.setattr(mistake, "deque", CappedQueue, raising=False)
    site = getattr(mistake, "SITE", "baekjoon")
    for seed in range(20 if site == "baekjoon" else 2):  # a site's boards are slow to make
        if getattr(mistake, "BLOWS_UP", False):
            with pytest.raises(Runaway):
                [mistake.solve(board) for board, _ in boards(site, seed)]
        else:
            assert any(mistake.solve(board) != answer for board, answer in boards(site, seed))
