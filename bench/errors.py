"""The error for bad usage or input. The command line shows it as one message, and exits with 2."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """What was asked cannot be done. The message names the cause and the way out."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.with_flags = message  # the library rewords its own text, to speak of keywords


def suggestion(name: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(name, list(known), n=1, cutoff=0.5)
    return f" Did you mean {nearest[0]}?" if nearest else ""
