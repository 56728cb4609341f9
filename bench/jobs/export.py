"""Write a result's report to a file, for `report --out` and `Result.export` alike."""

from collections.abc import Callable
from pathlib import Path

from bench import options
from bench.errors import InputError
from bench.report import FORMATS, render
from bench.results import store
from bench.results.schema import Result
from bench.system import files

_BY_SUFFIX = {suffix: name for name, form in FORMATS.items() for suffix in form.suffixes}
_OTHER_DOCUMENTS = {
    *(".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".heic", ".svgz"),
    *(".pdf", ".eps", ".ps", ".xls", ".xlsx", ".doc", ".docx"),
}


def format_for(flag: str, path: Path, note: Callable[[str], None]) -> str:
    """The format that a path's suffix stands for."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_DOCUMENTS:
        known = " ".join(_BY_SUFFIX)
        raise InputError(f"{flag}: {suffix} cannot be written. The suffixes are {known}")
    if suffix and suffix not in _BY_SUFFIX:
        note(f"The suffix {suffix} names no format, so this is the plain text table.")
    return _BY_SUFFIX.get(suffix, "table")


def require_timings(result: Result, form: str) -> None:
    if FORMATS[form].needs_timings and not result.timings:
        raise InputError(f"this {result.kind} has no timings, which {form} needs. Use `run` first.")


def write_report(flag: str, result: Result, path: Path, form: str) -> bytes:
    """Write the file, unless it holds a result or one of the job's inputs. Return its content."""
    options.output_file(flag, path)
    options.refuse_inputs(flag, path, store.inputs_of(result, path))
    if store.is_a_result(path):
        raise InputError(f"{flag}: {str(path)!r} holds a result, which a report would overwrite")
    require_timings(result, form)
    try:
        files.replace(path, content := render(form, result))
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return content
