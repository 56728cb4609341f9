"""A solver that does nothing. Its round trip is what it costs to hand over boards and answers."""

from generators import Batch


def solve(_: object) -> int:
    return 0


def solve_batch(batch: Batch) -> list[int]:
    return [0] * len(batch)
