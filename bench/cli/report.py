"""`ladderbench report`."""

from pathlib import Path

import click

from bench import options
from bench.cli import output
from bench.cli.flags import flags_of
from bench.errors import InputError
from bench.formatting import pluralise
from bench.report import FORMATS, render

_BY_SUFFIX = {suffix: name for name, form in FORMATS.items() for suffix in form.suffixes}
_OTHER_DOCUMENTS = {
    *(".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".svgz"),
    *(".pdf", ".eps", ".ps", ".xls", ".xlsx", ".doc", ".docx"),
}


@click.command()
@click.argument("reference", metavar="[RUN]", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(list(FORMATS)),
    help="[default: table, or what the suffix of --out suggests]",
)
@click.option(
    "--out",
    "path",
    type=click.Path(path_type=Path),
    metavar="PATH",
    help="Write here instead of printing.",
)
@click.option("--baseline", metavar="SOLVER", help="Give speed-ups against this solver of the run.")
@flags_of("report")
def report(
    reference: str | None, form: str | None, path: Path | None, baseline: str | None, full: bool
) -> None:
    """Show or export a saved run or check.

    Name it by number or path. The default is the latest.
    """
    from bench.results import store
    from bench.system import files

    if path:
        options.output_file("--out", path)
    source = store.latest() if reference is None else store.find(reference)
    result = store.load(source)
    if baseline is not None:
        from bench.stats.ranking import change_baseline

        result = change_baseline(result, baseline)
    if path and path.exists() and path.samefile(source):
        raise InputError(f"--out {path} would overwrite the result that it reports")
    options.refuse_inputs("--out", path, store.inputs_of(result, path))
    chosen = form or _format_for(path)
    if FORMATS[chosen].needs_timings and not result.timings:
        raise InputError(f"{source}: has no timings for {chosen}. Use `run` first.")
    if path is None and chosen == "table":
        from bench.report.formats import terminal

        output.write(terminal.render(result, *output.style(), full=full))
    elif path is None:
        output.write_bytes(render(chosen, result), binary=chosen == "png")
    else:
        try:
            files.replace(path, content := render(chosen, result))
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None
        what = f"a {result.kind} of {pluralise(len(result.solvers), 'solver')}"
        output.note(f"Wrote {path} ({chosen}) from {source}, {what}.")
        if chosen == "csv" and not content.isascii():
            output.note(
                "Excel will garble its non-English text. For Excel, add --format excel-csv."
            )
    # The other formats hold their warnings themselves.
    if chosen in ("csv", "excel-csv", "pytest-benchmark"):
        from bench.report import warnings

        for warning in warnings.job_warnings(result):
            output.note(warning.text)


def _format_for(path: Path | None) -> str:
    suffix = path.suffix.lower() if path else ""
    if suffix in _OTHER_DOCUMENTS:
        raise InputError(
            f"--out: {suffix} cannot be written. The suffixes are {' '.join(_BY_SUFFIX)}"
        )
    if suffix and suffix not in _BY_SUFFIX:
        output.note(f"The suffix {suffix} names no format, so this is the plain text table.")
    return _BY_SUFFIX.get(suffix, "table")
