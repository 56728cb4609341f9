"""The problem: boards, their rules and text, the right answer, and seeded families of boards.

The modules `text`, `reference`, `contest`, `families` and `jit` list their own public names.
"""

from generators.board import Batch, Board
from generators.rules import BoardError

__all__ = ["Batch", "Board", "BoardError"]
