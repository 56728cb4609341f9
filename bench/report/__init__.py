"""Pure functions from a result to text or a picture. `FORMATS` is the table of exports."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bench.results.schema import Result


@dataclass(frozen=True)
class Format:
    module: str  # in `formats/`; it is imported only when it is used
    suffixes: tuple[str, ...] = ()
    function: str = "render"  # from a result to str or bytes
    needs_timings: bool = False


FORMATS = {
    "table": Format("terminal", (".txt",)),
    "markdown": Format("markdown", (".md", ".markdown")),
    "csv": Format("spreadsheet", (".csv",)),
    "excel-csv": Format("spreadsheet", function="render_for_excel"),
    "html": Format("page", (".html", ".htm")),
    "svg": Format("chart", (".svg",), "render_svg", needs_timings=True),
    "png": Format("chart", (".png",), "render_png", needs_timings=True),
    "pytest-benchmark": Format("pytest_benchmark", (".json",), needs_timings=True),
}


def render(name: str, result: "Result") -> bytes:
    from bench.results.local_paths import without_local_paths

    form = FORMATS[name]
    module = import_module(f"{__name__}.formats.{form.module}")
    content: str | bytes = getattr(module, form.function)(without_local_paths(result))
    return content.encode() if isinstance(content, str) else content
