"""The boards of a timing run. A heat is one table: one mode at one size.

A heat's boards are cut into slices, and every solver takes the same slices in the same order. No
process is timed on a board twice, so neither a memo nor a branch predictor can learn the answers.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bench.check.plan import Generated
from bench.results.schema import Mode
from generators import Batch, families
from generators.rules import CONTEST_CELLS, Numbers

MOST_BATCH_CELLS = 10_000  # on larger boards a call's overhead is nothing, so a batch saves nothing

# Each kind of work has a range of the family to itself, clear of the boards that were checked.
_FIRST_BOARD = {"call": 10**9, "program": 10**9, "batch": 2 * 10**9}
_FIRST_REHEARSAL_BOARD = 3 * 10**9


@dataclass(frozen=True)
class Slice:
    chunk: Generated

    @cached_property
    def loaded(self) -> tuple[Batch, Numbers]:
        return self.chunk.load()


@dataclass(frozen=True, eq=False)
class Heat:
    mode: Mode
    family: str
    cells: int
    warm_up: Slice
    slices: list[Slice]


def heat(mode: Mode, family: str, cells: int, seed: int, *, quick: bool) -> Heat:
    warm_up, *sizes = _slice_sizes(mode, family, cells, quick)
    start, slices = _FIRST_BOARD[mode], []
    for count in warm_up, *sizes:
        slices.append(Slice(Generated(family, cells, seed, "contest", start, count)))
        start += count
    return Heat(mode, family, cells, slices[0], slices[1:])


def _slice_sizes(mode: Mode, family: str, cells: int, quick: bool) -> list[int]:
    """How many boards are in the warm-up, and then in each slice."""
    if mode == "program":
        return [1, 1, *[4] * (6 if quick else 24)]
    if mode == "batch":
        boards = 16384 if cells <= CONTEST_CELLS else 327_680 // cells
        if family == families.MIX or not families.has_any_size(family):
            boards = min(boards, 512)  # each takes a search to make
        return [boards // 4] * 4 if quick else [boards] * 9
    # A slice takes a Python solver a few milliseconds: short enough to fall between two
    # disturbances. The small ones in front are as far as a very slow solver gets.
    boards = max(1, 12_800 // max(cells, CONTEST_CELLS))
    slices = 4 if cells > 2_000_000 else max(12, min(32, 1_000_000 // cells))
    slices = max(3, slices // 4) if quick else slices
    return [1, *(small for small in (2, 8, 32) if small < boards), *[boards] * slices]


def rehearsal(smallest: int, seed: int) -> Batch:
    """Small boards, never timed, on which a solver can wake up."""
    cells = min(smallest, CONTEST_CELLS)
    return families.generate("uniform", 32, cells=cells, seed=seed, start=_FIRST_REHEARSAL_BOARD)


def digest(slices: Iterable[Slice]) -> str:
    hashed = hashlib.sha256()
    for batch, _ in (each.loaded for each in slices):
        hashed.update(str(batch.cells).encode())
        for array in batch.starts, batch.ends, batch.offsets:
            hashed.update(array.data)
    return hashed.hexdigest()[:16]


def digest_all(heats: Sequence[Heat]) -> str:
    """Of each heat's first slice, which with the sizes settles the rest."""
    return digest(each.slices[0] for each in heats)
