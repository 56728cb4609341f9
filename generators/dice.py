"""Seeded randomness that no version of Python or numpy can change: the SplitMix64 generator."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from generators.lazy import lazy_jit

State = NDArray[np.uint64]  # one word, in an array so that compiled code can advance it
_Item = TypeVar("_Item")


def stream(seed: int, family: str, cells: int) -> np.uint64:
    """The key of a family's boards. It is hashed from text, so no two requests collide."""
    digest = hashlib.sha256(f"{seed} {family} {cells}".encode()).digest()
    return np.uint64(int.from_bytes(digest[:8], "little"))


@lazy_jit()
def _scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@lazy_jit()
def reseed(state: State, key: np.uint64, index: int) -> None:
    """Start on board `index`. Each board has dice of its own, so any range can be made alone."""
    state[0] = _scramble(key ^ _scramble(np.uint64(index)))


@lazy_jit()
def between(state: State, low: int, high: int) -> int:
    """A number from `low` to `high`, both included."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    fraction = _scramble(state[0]) >> np.uint64(28)  # 36 bits, leaving 28 for the range
    return low + int(np.int64((fraction * np.uint64(high - low + 1)) >> np.uint64(36)))


class Dice:
    """One board's dice, for families written in plain Python."""

    def __init__(self, key: np.uint64, index: int) -> None:
        self.state: State = np.zeros(1, np.uint64)
        reseed(self.state, key, index)

    def between(self, low: int, high: int) -> int:
        return between(self.state, low, high)

    def pick(self, items: Sequence[_Item]) -> _Item:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Sequence[_Item]) -> list[_Item]:
        return sorted(items, key=lambda _: self.between(0, 2**27))
