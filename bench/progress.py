"""How long work tells the command line what it is doing."""

from typing import Protocol


class Progress(Protocol):
    def show(self, doing: str, done: float) -> None:
        """What is happening now, and how much is done, from 0 to 1. Called often."""

    def step(self, finished: str) -> None:
        """A step worth a line in a log."""
