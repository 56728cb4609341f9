"""Which of the files around a solver are its own, and so may be read from inside the sandbox."""

import glob
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from bench.solvers import snapshots
from bench.solvers.arguments import with_own_files
from bench.solvers.solver import Snapshot, Solver
from bench.submissions import notebooks
from bench.submissions.languages import BY_SUFFIX, is_code, source_of
from bench.system import readable
from bench.system.readable import real_path
from generators.decoding import decode


class Authors:
    """The submissions in one folder. Each sub-folder is taken to be one author's."""

    def __init__(self, folder: Path, submissions: Sequence[Path]) -> None:
        self._folder = real_path(folder)
        self._submissions = {real_path(path) for path in submissions}
        self._authors = {self._author(path) for path in self._submissions} - {None}

    def reader(self, path: Path) -> snapshots.FileReader:
        """A reader for the submission's snapshot, which refuses every other author's file."""
        own, read = real_path(path), snapshots.from_disk(path)
        return lambda name: (
            read(name) if self._may_use(own, real_path(path.parent / name)) else None
        )

    def with_access(self, solver: Solver) -> Solver:
        """The submission with what it may read. That is never another submission, as its data."""
        assert solver.snapshot
        path, texts = solver.snapshot.path, solver.snapshot.texts
        others = self._submissions - {real_path(path)}
        files = {
            name: content
            for name, content in solver.snapshot.files.items()
            if name in texts or real_path(path.parent / name) not in others
        }
        solver = with_own_files(replace(solver, snapshot=replace(solver.snapshot, files=files)))
        own_code = {real_path(path.parent / name) for name in texts}
        places = list((real_path(path.parent) / path.name).parents)
        if solver.is_a_module:
            places += map(real_path, _data_beside(path, texts[path.name]))
        own = [
            each
            for each in places
            if self._folder in each.parents and each not in others
            if self._solutions_in[each] <= own_code
        ]
        return replace(solver, readable=(*solver.readable, *own))

    @cached_property
    def _solutions_in(self) -> defaultdict[Path, set[Path]]:
        """The submissions under each sub-folder, less any helper that was taken for one."""
        found = defaultdict(set)
        for path in self._submissions:
            if self._author(path) and not _is_a_helper(path):
                for folder in path.parents:
                    found[folder].add(path)
        return found

    def _may_use(self, own: Path, file: Path) -> bool:
        if file == own:
            return True
        if not file.is_relative_to(self._folder):
            return is_code(file.name)
        if author := self._author(file):
            return author == self._author(own) or author not in self._authors
        return file not in self._submissions

    def _author(self, file: Path) -> str | None:
        is_in_a_subfolder = self._folder in file.parent.parents
        return file.relative_to(self._folder).parts[0] if is_in_a_subfolder else None


def take_snapshot(
    path: Path, read: snapshots.FileReader, solution: notebooks.Solution | None = None
) -> Snapshot:
    """Take the snapshot of a source in any language, or of one `solution` in a note."""
    suffix = solution.suffix if solution else path.suffix.lower()

    def find_used(name: str, text: str) -> Iterator[str]:
        file = f"solution{suffix}" if name == path.name else name
        used = source_of(text, Path(file).suffix).used_files(name) if text and is_code(file) else ()
        for each in map(posixpath.normpath, used):
            if is_code(each) or not each.startswith("../"):  # only code is taken from further up
                yield each

    own_text = solution.text if solution else None
    snapshot = snapshots.take(path, read, own_text, None if suffix == ".py" else find_used)
    return replace(snapshot, language=suffix if solution else "")


def with_named_files(command: Solver) -> Solver:
    """Let a command read the files that it names, and the helpers of any source among them."""
    words = [Path(word).absolute() for word in command.tools]
    home = [readable.home_folder().resolve()]
    named = list(readable.public(filter(os.path.exists, words), home))
    sources = [path for path in named if is_code(path.name) and path.is_file()]
    taken = (take_snapshot(path, snapshots.from_disk(path)) for path in sources)
    helpers = [each.path.parent / name for each in taken for name in each.files]
    folders = tuple(path.parent for path in sources)
    return replace(command, readable=(*named, *helpers), listable=folders)


def _data_beside(path: Path, source: str) -> Iterator[Path]:
    """The files that share a module's name, and the folders that its strings name."""
    yield from path.parent.glob(f"{glob.escape(path.stem)}.*")
    for name in {string.partition("/")[0] for string in snapshots.string_literals(source)}:
        if re.fullmatch(r"\w[\w .-]{0,99}", name) and os.path.isdir(path.parent / name):  # noqa: PTH112
            yield path.parent / name


def _is_a_helper(path: Path) -> bool:
    content, suffix = snapshots.from_disk(path)(path.name), path.suffix.lower()
    return bool(
        content and suffix in BY_SUFFIX and not source_of(decode(content), suffix).is_solution
    )
