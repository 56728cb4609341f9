"""Run a counting copy of a solver on one board at a time, and read what each line cost."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.diagnose import probes
from bench.formatting import one_line, shorten
from bench.results.schema import Line
from bench.runners.interface import Fault, LoadedSolver, unavailable, usual_mode
from bench.runners.worker import tracer
from bench.stats.ratio import Values
from bench.submissions.languages import tree_of
from generators import Board, reference
from generators.decoding import decode

_SETTING_UP_SECONDS = 20
_DEFINITIONS = ("class ", "def ", "import ", "from ")
_TRACING = 0.8  # of the time of the cheapest lines, which is taken to be the tracer's own


@dataclass(frozen=True)
class Counts:
    """By slot."""

    hits: Values
    seconds: Values


class LineCounter:
    def __init__(self, loaded: LoadedSolver, first: Board) -> None:
        """Raises CannotRun if the solver cannot be counted."""
        self._loaded, self._path = loaded, loaded.folder() / "counts"
        if (tree := tree_of(loaded.solver.snapshot)) is None:
            raise unavailable("only sources in Python, C, C++, Java and JavaScript can be counted")
        self._table = np.memmap(self._path, np.float64, "w+", shape=(2, tracer.SLOTS))
        # Python is traced as it stands, with a slot for each line.
        source, self._lines = tree.source.decode(), None
        if not tree.is_python:
            source, self._lines = probes.counted(tree, self._path)
        self.has_times = tree.is_python and not loaded.uses_numba
        self._builder = loaded.variant_builder(usual_mode(loaded), self._path)
        (self._variant,) = self._builder.build([source])
        if isinstance(fault := self.count(first, _SETTING_UP_SECONDS), Fault):
            self.stop()
            how = "with numba's compiler off" if loaded.uses_numba else "with counters in it"
            raise unavailable(f"it does not work {how} ({fault.cause or fault.verdict})")

    def count(self, board: Board, seconds: float) -> Counts | Fault:
        """A wrong answer is a fault too."""
        table = self._table[:, : self._slots_in_use()]
        table[:] = 0
        got = self._variant(board, seconds) if self._variant else Fault("compile-error")
        if isinstance(got, Fault):
            return got
        if got != reference.answer(board):
            return Fault("wrong", got=got)
        hits, times = np.array(self._table[:, : self._slots_in_use()])
        return Counts(hits, times)

    def lines(self, counts: list[Counts]) -> list[Line]:
        """Per board, and costliest first."""
        hits, seconds = np.zeros((2, max(len(each.hits) for each in counts)))
        for each in counts:
            hits[: len(each.hits)] += each.hits / len(counts)
            seconds[: len(each.hits)] += each.seconds / len(counts)
        run = np.flatnonzero(hits)
        if self.has_times and len(run):
            seconds = seconds - _TRACING * np.quantile(seconds[run] / hits[run], 0.1) * hits
        seconds = np.maximum(seconds, 0) * (hits > 0)
        sources, found = self._sources(), {}
        for number, row in enumerate(sources[0][1], 1) if self._loaded.solver.driven else []:
            if row.lstrip().startswith(_DEFINITIONS):  # the site pays for these only once
                seconds[number : number + 1] = 0
        total = max(seconds.sum(), 1e-12)
        for slot in run[np.argsort(hits[run])].tolist():  # so a line keeps its busiest statement
            file, number = (
                (0, self._lines[slot]) if self._lines else divmod(slot, tracer.MOST_LINES)
            )
            name, code = sources[file]
            found[file, number] = Line(
                line=max(1, number),
                hits=float(hits[slot]),
                share=float(seconds[slot] / total) if self.has_times else None,
                file=name,
                code=one_line(shorten("".join(code[number - 1 : number]).rstrip(), 200)),
            )
        return sorted(found.values(), key=lambda line: (-(line.share or 0), -line.hits, -line.line))

    def stop(self) -> None:
        self._builder.stop()
        del self._table  # Windows cannot delete a file that is mapped

    def _slots_in_use(self) -> int:
        return len(self._lines) if self._lines else tracer.MOST_LINES * max(1, len(self._traced()))

    def _traced(self) -> list[str]:
        names = tracer.names_file(self._path)
        return os.fsdecode(names.read_bytes()).split("\0") if names.exists() else []

    def _sources(self) -> list[tuple[str, list[str]]]:
        """Each file's name and lines. The solver's own comes first, and needs no name."""
        snapshot = self._loaded.solver.snapshot
        assert snapshot
        helpers = [Path(name) for name in self._traced()[1:]]
        texts = [decode(path.read_bytes()) if path.is_file() else "" for path in helpers]
        named = zip(
            ["", *(one_line(path.name) for path in helpers)], [snapshot.text, *texts], strict=True
        )
        return [(name, text.split("\n")) for name, text in named]
