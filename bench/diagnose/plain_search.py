"""A textbook breadth-first search, to compare a solver's own steps with."""

from generators import Board
from generators.rules import FACES


class PlainSearch:
    def __init__(self, board: Board) -> None:
        self.board, self.jumps = board, board.jumps
        self.rests = {1: 0}  # the fewest rolls after which one can rest on each cell
        self.lands: dict[int, int] = {}  # and land on it, before any jump
        self.steps = 0  # the rolls that it looks at before it takes the goal from its queue
        queue, has_finished = [1], False
        for cell in queue:
            has_finished |= cell == board.cells
            for lands, rests in self.rolls_from(cell):
                self.steps += not has_finished
                self.lands.setdefault(lands, self.rests[cell] + 1)
                if rests not in self.rests:
                    self.rests[rests] = self.rests[cell] + 1
                    queue.append(rests)

    def rolls_from(self, cell: int) -> list[tuple[int, int]]:
        """Where each face lands, and where it comes to rest."""
        reach = range(cell + 1, min(cell + FACES, self.board.cells) + 1)
        return [(lands, self.jumps.get(lands, lands)) for lands in reach]
