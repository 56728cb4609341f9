import pkgutil
from collections import deque
from functools import cache
from importlib import import_module

import pytest
from bench.check.plan import PROGRAM_BOARDS

from generators import families, reference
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
def boards(seed):
    """The fewest that a default check tries."""
    batch = families.generate("mix", PROGRAM_BOARDS, seed=seed)
    return list(zip(batch, reference.answers(batch), strict=True))


@pytest.mark.parametrize("name", [found.name for found in pkgutil.iter_modules(wrong.__path__)])
def test_a_default_check_catches_it_on_every_seed(name, monkeypatch):
    mistake = import_module(f"impls.wrong.{name}")
    monkeypatch.setattr(mistake, "deque", CappedQueue, raising=False)
    for seed in range(20):
        if getattr(mistake, "BLOWS_UP", False):
            with pytest.raises(Runaway):
                [mistake.solve(board) for board, _ in boards(seed)]
        else:
            assert any(mistake.solve(board) != answer for board, answer in boards(seed))
