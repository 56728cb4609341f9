"""Which boards a check tries, as a stream of chunks that any lane can load for itself."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from bench.wording import one_line
from generators import Batch, Board, families, reference, text
from generators.rules import CONTEST_CELLS, Numbers

PROGRAM_BOARDS = 300
MODULE_BOARDS = 3000
_MOST_CELLS_A_CHUNK = 1_638_400


@dataclass(frozen=True)
class Generated:
    """Boards `start` to `start + count - 1` of a family."""

    family: str
    cells: int
    seed: int
    rules: str
    start: int
    count: int

    def load(self) -> tuple[Batch, Numbers]:
        """The boards and their right answers."""
        if self.family == families.MIX and self.cells <= CONTEST_CELLS:
            return _load_once(self)  # these are slow to make and small to keep
        return _load(self)

    def label(self, at: int) -> str:
        size = "" if self.cells == CONTEST_CELLS else f", {self.cells:,} cells"
        return f"board {self.start + at + 1:,} (family {self._family(at)}{size})"

    def origins(self, count: int) -> Counter[str]:
        """Where the first `count` boards come from."""
        if self.family == families.MIX:
            return Counter(map(self._family, range(count)))
        return Counter({self.family: count})

    def _family(self, at: int) -> str:
        return families.family_of(self.family, self.start + at, cells=self.cells, rules=self.rules)


def _load(chunk: Generated) -> tuple[Batch, Numbers]:
    batch = families.generate(
        chunk.family,
        chunk.count,
        cells=chunk.cells,
        seed=chunk.seed,
        start=chunk.start,
        rules=chunk.rules,
    )
    return batch, reference.answers(batch)


_load_once = lru_cache(maxsize=48)(_load)


@dataclass(frozen=True, eq=False)
class Case:
    """One board from a file."""

    board: Board
    path: str
    origin: str
    count: int = 1

    @property
    def cells(self) -> int:
        return self.board.cells

    def load(self) -> tuple[Batch, Numbers]:
        batch = Batch.from_boards([self.board])
        return batch, reference.answers(batch)

    def label(self, at: int) -> str:
        return one_line(self.path)

    def origins(self, count: int) -> Counter[str]:
        return Counter({self.origin: count})


Chunk = Generated | Case


@dataclass(frozen=True)
class Plan:
    family: str = families.MIX
    sizes: tuple[int, ...] = (CONTEST_CELLS,)
    seed: int = 0
    rules: str = "contest"
    boards: int | None = None  # at each size; None for as many as suit the solver
    share: float = 1  # of that number
    patience: float | None = None  # seconds after which a slow solver gets no further chunk
    cases: tuple[Case, ...] = ()

    def count(self, cells: int, is_program: bool) -> int:
        if self.boards is not None:
            return self.boards
        usual = PROGRAM_BOARDS if is_program else round(MODULE_BOARDS * self.share)
        return max(3, min(usual, 3_000_000 // cells))

    def digest(self) -> str:
        """A hash of what settles the boards: the cases' text, and the name of the rest."""
        cases = [text.write(case.board) for case in self.cases]
        named = (self.family, self.sizes, self.seed, self.rules, self.boards)
        return hashlib.sha256(repr((cases, named)).encode()).hexdigest()[:16]

    def generated(self, cells: int, is_program: bool) -> Iterator[Generated]:
        """Chunks start small, so that a solver that is wrong or slow is found out early."""
        total = self.count(cells, is_program)
        most = min(16384, _MOST_CELLS_A_CHUNK // cells, total // 12)
        if is_program or not families.has_any_size(self.family) or self.family == families.MIX:
            most = min(most, 25 if is_program else 250)
        start = 0
        while start < total:
            count = max(1, min(max(4, start), most, total - start))
            yield Generated(self.family, cells, self.seed, self.rules, start, count)
            start += count
