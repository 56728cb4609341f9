"""`ladderbench report`."""

from importlib import import_module
from pathlib import Path

import click

from bench.cli import options, output
from bench.errors import InputError
from bench.report import FORMATS

_BY_SUFFIX = {".md": "markdown", ".csv": "csv", ".html": "html", ".json": "pytest-benchmark"}


@click.command()
@click.argument("reference", metavar="[RUN]", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(FORMATS)),
    help="[default: table, or what the suffix of --out suggests]",
)
@options.destination("--out", "path", help="Write here, in place of printing.")
def report(reference: str | None, form: str | None, path: Path | None) -> None:
    """Show or export a saved run or check.

    Name it by number or path. The default is the latest.
    """
    from bench.results import files, store

    if reference is None and not store.saved():
        raise InputError(f"nothing is saved in {store.RUNS} yet. Use `run` or `check` first.")
    source = store.find(reference or str(max(store.saved())))
    result = store.load(source)
    if path and path.exists() and path.samefile(source):
        raise InputError(f"--out {path} would overwrite the result that it reports")
    form = form or _BY_SUFFIX.get(path.suffix.lower() if path else "", "table")
    if form == "pytest-benchmark" and not result.timings:
        raise InputError(f"{source}: has no timings for pytest-benchmark")
    render = import_module(f"bench.report.{FORMATS[form]}").render
    if path:
        try:
            files.replace(path, render(result).encode())
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None
        output.note(f"Wrote {path} ({form})")
    elif form == "table":
        output.write(render(result, *output.style()))
    else:
        output.use_utf8()
        output.write(render(result))
