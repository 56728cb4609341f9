"""Which of the files around a solver are its own, and so may be read from inside the sandbox."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bench.runners.program import flags
from bench.runners.sandbox import readable
from bench.runners.solver import Solver
from bench.solvers import snapshots


class Submissions:
    """The submissions in one folder. Each sub-folder is taken to be one author's."""

    def __init__(self, folder: Path, submissions: Sequence[Path]) -> None:
        self._folder, self._submissions = _real(folder), {_real(path) for path in submissions}
        self._authors = {self._author(path) for path in self._submissions} - {None}

    def reader(self, path: Path) -> snapshots.Reader:
        """For the submission's snapshot. It gives no other author's work, however that is named."""
        own, read = _real(path), snapshots.from_disk(path)
        return lambda name: read(name) if self._may_use(own, _real(path.parent / name)) else None

    def placed(self, solver: Solver) -> Solver:
        """It may read a sub-folder that it has to itself, but no other submission as its data."""
        assert solver.snapshot
        path, texts = solver.snapshot.path, solver.snapshot.texts
        others = self._submissions - {_real(path)}
        files = {
            name: content
            for name, content in solver.snapshot.files.items()
            if name in texts or _real(path.parent / name) not in others
        }
        solver = with_own_files(replace(solver, snapshot=replace(solver.snapshot, files=files)))
        helpers = {_real(path.parent / name) for name in texts}
        taken = {folder for other in others - helpers for folder in other.parents}
        above = (_real(path.parent) / path.name).parents
        own = [folder for folder in above if self._folder in folder.parents and folder not in taken]
        return replace(solver, readable=(*solver.readable, *own))

    def _may_use(self, own: Path, file: Path) -> bool:
        if file == own:
            return True
        if not file.is_relative_to(self._folder):
            return snapshots.is_code(file.name)
        if author := self._author(file):
            return author == self._author(own) or author not in self._authors
        return file not in self._submissions

    def _author(self, file: Path) -> str | None:
        is_in_a_subfolder = self._folder in file.parent.parents
        return file.relative_to(self._folder).parts[0] if is_in_a_subfolder else None


def with_own_files(solver: Solver) -> Solver:
    """It may read the originals of its snapshot, but a note holds other solutions too."""
    assert solver.snapshot
    snapshot = solver.snapshot
    names = set(snapshot.files if solver.is_a_module else snapshot.texts)
    names -= {snapshot.path.name} if snapshot.language else set()
    return replace(solver, readable=tuple(snapshot.path.parent / name for name in names))


def with_named_files(command: Solver) -> Solver:
    """A command may read what its words name, and the helpers of any source among those."""
    words = [Path(word).absolute() for word in flags.all_words(command.target)]
    home = [readable.home_folder().resolve()]
    named = list(readable.public(filter(os.path.exists, words), home))
    sources = [path for path in named if snapshots.is_code(path.name) and path.is_file()]
    taken = (snapshots.take(path, snapshots.from_disk(path)) for path in sources)
    helpers = [each.path.parent / name for each in taken for name in each.files]
    folders = tuple(path.parent for path in sources)
    return replace(command, readable=(*named, *helpers), listable=folders)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
