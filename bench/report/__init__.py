"""Pure functions from a result to text. `FORMATS` is the table of exports."""

# Each is the name of a module here with a function `render(result) -> str`.
FORMATS = {
    "table": "terminal",
    "markdown": "markdown",
    "csv": "spreadsheet",
    "html": "page",
    "pytest-benchmark": "pytest_benchmark",
}
