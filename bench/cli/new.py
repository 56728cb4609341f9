"""`ladderbench new`."""

from pathlib import Path

import click

from bench import system
from bench.cli import output
from bench.errors import InputError

_SUFFIXES = {"python": ".py", "c": ".c", "cpp": ".cpp", "rust": ".rs"}


@click.command()
@click.argument("name")
@click.option(
    "--language",
    type=click.Choice(list(_SUFFIXES), case_sensitive=False),
    help="[default: python, or what the suffix of NAME says]",
)
def new(name: str, language: str | None) -> None:
    """Write a working solver to start from, such as NAME.py or NAME.c."""
    from bench.system import files

    by_suffix = (each for each, suffix in _SUFFIXES.items() if name.endswith(suffix))
    language = language or next(by_suffix, "python")
    suffix = _SUFFIXES[language]
    path = Path(name if name.endswith(suffix) else name + suffix)
    if not path.stem.strip() or "." in path.stem:
        raise InputError(f"{name!r} cannot be the name of a {suffix} solver. Try one like mine.")
    if language == "python" and path.stem in ("bench", "generators", "impls"):
        raise InputError(f"{path} would hide ladderbench's own {path.stem}. Choose another name.")
    template = Path(__file__).with_name("templates") / f"{language}.txt"
    try:
        files.create(path.parent, [path.name], template.read_bytes())
    except FileExistsError:
        raise InputError(f"{path} already exists, and is left as it is") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    word = f"./{path}" if str(path).startswith("-") else str(path)
    word = system.quoted(word if language == "python" else f"{word}:fewest")
    output.note(f"Wrote {path}. Edit it, then: ladderbench run {word}")
