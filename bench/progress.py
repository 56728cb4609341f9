"""What a job tells whoever started it, while it runs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bench.results.schema import Result


class Progress:
    """Hears how a job is going. This base class ignores it, and the command line shows it."""

    arguments: Sequence[str] = ()  # the command line that started the job, if one did

    def show(self, doing: str, done: float) -> None:
        """What is happening now, and how much is done, from 0 to 1. Called often."""

    def expect(self, seconds: float, at_least: float = 0) -> None:
        """The job has about so long to go, and `at_least` that much until it says more."""

    def timings(self, so_far: Callable[[], "Result"]) -> None:
        """A run has new times. They are worked out only if `so_far` is called."""

    def note(self, text: str) -> None:
        """Something that the user should know, but that is no part of the result."""

    def saved(self, path: Path) -> None:
        """The result is now in this file."""

    def compiling(self) -> None:
        """numba has found nothing in its cache, so there will be a wait."""

    def counterexamples(self, result: "Result") -> None:
        """The result so far, before the wait for repairs."""
