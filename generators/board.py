"""One board, and many boards of one size. Both are immutable and cache nothing."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from generators.rules import CONTEST_CELLS, BoardError, Cells, Numbers, check_jumps, check_size

_Integer = TypeVar("_Integer", np.int32, np.int64)
_set = object.__setattr__


@dataclass(frozen=True, slots=True, init=False, eq=False)
class Board:
    """Cells 1 to `cells`, where jump i leads from `starts[i]` to `ends[i]`."""

    cells: int
    starts: Cells
    ends: Cells

    def __init__(self, cells: int, starts: ArrayLike, ends: ArrayLike) -> None:
        cells = int(_whole_numbers([cells])[0])
        check_size(cells)
        starts, ends = _whole_numbers(starts), _whole_numbers(ends)
        if len(starts) != len(ends):
            raise BoardError(f"there are {len(starts)} starts but {len(ends)} ends")
        check_jumps(cells, starts, ends)
        _fill(self, cells, _frozen(starts, np.int32), _frozen(ends, np.int32))

    @classmethod
    def from_jumps(cls, jumps: Mapping[int, int], cells: int = CONTEST_CELLS) -> Self:
        return cls(cells, list(jumps), list(jumps.values()))

    @property
    def jumps(self) -> dict[int, int]:
        return dict(zip(self.starts.tolist(), self.ends.tolist(), strict=True))

    @property
    def ladders(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end in self.jumps.items() if start < end]

    @property
    def snakes(self) -> list[tuple[int, int]]:
        return [(start, end) for start, end in self.jumps.items() if start > end]

    def __eq__(self, other: object) -> bool:
        """Boards are equal when they play alike, in whatever order their jumps stand."""
        return isinstance(other, Board) and (self.cells, self.jumps) == (other.cells, other.jumps)

    def __hash__(self) -> int:
        return hash((self.cells, frozenset(self.jumps.items())))

    def __reduce__(self) -> tuple[Any, ...]:
        return Board, (self.cells, self.starts, self.ends)


@dataclass(frozen=True, slots=True, init=False, eq=False)
class Batch:
    """Boards of one size, end to end: board i owns `starts[offsets[i]:offsets[i + 1]]`."""

    cells: int
    starts: Cells
    ends: Cells
    offsets: Numbers

    def __init__(self) -> None:
        raise TypeError("use Batch.from_boards")

    @staticmethod
    def from_boards(boards: Iterable[Board]) -> "Batch":
        boards = list(boards)
        if not boards:
            raise BoardError("a batch needs at least one board")
        sizes = sorted({board.cells for board in boards})
        if len(sizes) > 1:
            raise BoardError(f"a batch holds boards of one size, not of {sizes} cells")
        return trusted_batch(
            sizes[0],
            np.concatenate([board.starts for board in boards]),
            np.concatenate([board.ends for board in boards]),
            np.cumsum([0, *(len(board.starts) for board in boards)]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[Board]:
        for low, high in pairwise(self.offsets.tolist()):
            yield self._board(low, high)

    @overload
    def __getitem__(self, which: int) -> Board: ...
    @overload
    def __getitem__(self, which: slice) -> "Batch": ...
    def __getitem__(self, which: int | slice) -> "Board | Batch":
        chosen = range(len(self))[which]
        if isinstance(chosen, int):
            return self._board(self.offsets[chosen], self.offsets[chosen + 1])
        if chosen.step != 1:
            raise ValueError("a slice of a batch takes no step")
        offsets = self.offsets[chosen.start : chosen.start + len(chosen) + 1]
        jumps = slice(offsets[0], offsets[-1])
        return trusted_batch(self.cells, self.starts[jumps], self.ends[jumps], offsets - offsets[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return trusted_batch, (self.cells, self.starts, self.ends, self.offsets)

    def _board(self, low: int, high: int) -> Board:
        board = object.__new__(Board)
        _fill(board, self.cells, self.starts[low:high], self.ends[low:high])
        return board


def trusted_batch(cells: int, starts: Cells, ends: Cells, offsets: Numbers) -> Batch:
    """Build a batch without validation, from jumps that are valid by construction."""
    batch = object.__new__(Batch)
    _fill(batch, cells, _frozen(starts, np.int32), _frozen(ends, np.int32))
    _set(batch, "offsets", _frozen(offsets, np.int64))
    return batch


def _fill(target: Board | Batch, cells: int, starts: Cells, ends: Cells) -> None:
    _set(target, "cells", cells)
    _set(target, "starts", starts)
    _set(target, "ends", ends)


def _frozen(values: Cells | Numbers, dtype: type[_Integer]) -> NDArray[_Integer]:
    # An array that merely has its write flag off can have it switched on again. One over bytes
    # cannot.
    return np.frombuffer(values.astype(dtype, copy=False).tobytes(), dtype)


def _whole_numbers(values: ArrayLike) -> Numbers:
    array = np.asarray(values)
    if array.ndim != 1:
        raise BoardError("starts and ends must be flat sequences of cells")
    if array.dtype.kind != "i":
        for value in values if isinstance(values, list | tuple) else array.tolist():
            if isinstance(value, bool) or not isinstance(value, int | np.integer):
                raise BoardError(f"{value!r} is not a whole number")
            if abs(int(value)) >= 2**63:
                raise BoardError(f"{value} is too large for any board")
    return array.astype(np.int64, copy=False)
