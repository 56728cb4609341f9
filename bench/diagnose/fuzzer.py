"""Search for costly boards, after PerfFuzz: keep the board that holds each line's record.

A board that makes one rare line run more often is kept, even if it costs less in all. That leads
to cliffs that lie far from every family.
"""

import random
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from bench.boards.mutation import mutate
from generators import Board

TOTAL, TIME = "total", "time"  # two measures beside the lines' counts
_MOST_KEPT = 12  # for each of those two
_FEWEST_SEEDS = 30  # before it turns to changing them, if there is time: about one of each family
_FEWEST_BOARDS = 8  # even if there is not

Costs = Mapping[Hashable, float]


@dataclass
class Fuzzer:
    measure: Callable[[Board], Costs]
    allows: Callable[[Board], bool]
    dice: random.Random
    strict: bool
    _met: set[int] = field(default_factory=set)  # hashes, so that no board is tried twice
    _records: dict[Hashable, tuple[float, Board]] = field(default_factory=dict)
    _leaders: dict[Hashable, dict[Board, float]] = field(default_factory=dict)
    _rising: list[Board] = field(default_factory=list)  # the latest to break a record

    @property
    def tried(self) -> int:
        return len(self._met)

    def run(self, seeds: Iterable[Board], share_spent: Callable[[], float]) -> None:
        for board in filter(self.allows, seeds):
            self._try(board)
            share = 0.4 if self.tried >= _FEWEST_SEEDS else 1
            if share_spent() > share and self.tried >= _FEWEST_BOARDS:
                break
        while share_spent() < 1 and self._records:
            board = mutate(self._parent(), self._parent(), self.dice, strict=self.strict)
            if self.allows(board):
                self._try(board)

    def finalists(self, count: int) -> list[Board]:
        """The costliest by each measure. After an interrupt another thread asks, so it copies."""
        leaders = [each.copy() for each in self._leaders.copy().values()]
        ranked = (sorted(each, key=each.__getitem__, reverse=True) for each in leaders)
        return list(dict.fromkeys(board for boards in ranked for board in boards[:count]))

    def _try(self, board: Board) -> None:
        if (digest := hash(board)) in self._met:
            return
        self._met.add(digest)
        for key, cost in self.measure(board).items():
            record = self._records.get(key, (0, None))[0]
            if cost >= record:  # a tie takes over, so that the search wanders over a plateau
                self._records[key] = cost, board
            if cost > record and key != TIME and board not in self._rising:
                self._rising = [*self._rising[-7:], board]
            if key in (TOTAL, TIME):
                leaders = self._leaders.setdefault(key, {})
                leaders[board] = cost
                if len(leaders) > _MOST_KEPT:
                    del leaders[min(leaders, key=leaders.__getitem__)]

    def _parent(self) -> Board:
        leaders = list(self.dice.choice(list(self._leaders.values())))
        holders = [board for _, board in self._records.values()]
        return self.dice.choice(
            self.dice.choice([holders, holders, leaders, self._rising or holders])
        )
