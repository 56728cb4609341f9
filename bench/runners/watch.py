"""The one loop that holds a running process to its limits.

The launchers of programs import this too, and must stay small, so it imports nothing.
"""

POLL_SECONDS = 0.02
MOST_OUTPUT = 2**20


class Watched:
    """A running process. A subclass says how to wait for it, and keeps these figures current."""

    seconds: float = 0
    peak_bytes = 0
    output_bytes = 0

    def wait(self, timeout: float) -> bool:
        """Wait no longer than this, bring the figures up to date, and say if it has finished."""
        raise NotImplementedError

    def watch(self, seconds: float, most_bytes: int) -> str | None:
        """Return the limit that it passes: "memory", "output" or "timeout". None if it finishes."""
        while True:
            has_finished = self.wait(min(POLL_SECONDS, max(0.001, seconds - self.seconds)))
            if self.peak_bytes > most_bytes:
                return "memory"
            if self.output_bytes > MOST_OUTPUT:
                return "output"
            if has_finished:
                return None
            if self.seconds > seconds:
                return "timeout"
