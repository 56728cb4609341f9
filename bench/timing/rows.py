"""What is known so far of one solver in one heat."""

from dataclasses import dataclass, field

from bench.results.schema import Mode, Samples
from bench.timing.heats import Heat


@dataclass(eq=False)
class Row:
    solver: str
    heat: Heat
    mode: Mode  # differs from the heat's when a baseline with no such mode stands in by calls
    boards_hash: str = ""
    width: int | None = None  # how many slices it takes; settled in its first round
    pace: float = 0  # its latest time a board
    peak_bytes: int | None = None
    left_out: str | None = None
    rounds: dict[int, list[tuple[float, float]]] = field(default_factory=dict)  # time, yardstick

    @property
    def stands_in(self) -> bool:
        return self.mode != self.heat.mode

    def samples(self) -> Samples | None:
        rounds = dict(self.rounds)  # a copy: an interrupt reads this from another thread
        if self.left_out or not rounds:
            return None
        return Samples(
            rounds=list(rounds),
            boards=[each.chunk.count for each in self.heat.slices[: self.width]],
            seconds=[[_short(time) for time, _ in pairs] for pairs in rounds.values()],
            yardstick=[[_short(stick) for _, stick in pairs] for pairs in rounds.values()],
            boards_hash=self.boards_hash,
        )


def _short(seconds: float) -> float:
    return float(f"{max(seconds, 1e-12):.5g}")
