"""A solver that has been found but not yet run, and the snapshot that it will run from."""

import hashlib
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

Kind = Literal["built-in", "plug-in", "file", "function", "compiled", "program", "command"]

COMPILED_FUNCTION = "fewest"  # the usual name of a solver in C, C++ or Rust

_CODING_LINE = re.compile(r"\A((?:.*\n)?[ \t]*#.*coding[:=][ \t]*)[-\w.]+")


@dataclass(frozen=True)
class Snapshot:
    """A source file and the files that it uses, as they were when the job started.

    Files are named by their path from the source's folder.
    """

    path: Path  # the user's own file, or an old version's copy of it
    files: dict[str, bytes]
    texts: dict[str, str]  # those of the files that are code, decoded
    modules: dict[str, str] = field(default_factory=dict)  # the file for each name it imports
    current: bool = True  # as against one with an edit of ours
    package: tuple[str, ...] = ()  # the folders that its relative imports reach up through
    lines: range | None = None  # the solver's own, where it is one function of a larger file
    language: str = ""  # its usual suffix, if the file has another, as a note does

    @property
    def suffix(self) -> str:
        return ".py" if self.lines else self.language or self.path.suffix.lower()

    @property
    def text(self) -> str:
        return self.texts[self.path.name]

    @property
    def digest(self) -> str:
        """A hash of the files, which does not depend on the name of the source itself."""
        others = sorted(item for item in self.files.items() if item[0] != self.path.name)
        return hashlib.sha256(repr((self.files[self.path.name], others)).encode()).hexdigest()[:16]

    def write(self, root: Path) -> Path:
        """Copy the files under `root`, code in UTF-8, and return the source's folder there."""
        folder = root.joinpath(*self.path.parts[1:-1])  # the whole path, so that `..` stays inside
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(
                as_utf8(self.texts[name]) if name in self.texts else content
            )
        return folder


@dataclass(frozen=True)
class OldTree:
    """A folder as it once was, written out in the scratch folder for an old version to run in."""

    root: Path
    copy: Path
    since: float  # the time at which it was so
    written: float  # the time at which the copy was made
    is_as_now: bool = False
    # Today's files and folders that stand in where there is no old one, by their place in the copy.
    borrowed: dict[Path, Path] = field(default_factory=dict)
    linked: tuple[Path, ...] = ()  # those of them that were too large to copy
    lacks: tuple[str, ...] = ()  # names of what was left out, such as a submodule that is not here

    def stands_for(self, path: Path) -> Path | None:
        """Today's file, if this one in the copy was borrowed and has not been written to since."""
        for place in path, *path.parents:
            if place in self.borrowed:
                original = self.borrowed[place] / path.relative_to(place)
                is_whole = path.is_file() and original.is_file()
                return original if is_whole and path.stat().st_mtime < self.written else None
        return None

    def today(self, path: Path) -> Path:
        """Where a file of the copy belongs among the user's. Any other path stays as it is."""
        return self.root / path.relative_to(self.copy) if path.is_relative_to(self.copy) else path

    def moved(self, path: Path) -> Path:
        """The file's place in the copy if it has one, and otherwise the same path."""
        if path.is_relative_to(self.root) and not path.is_relative_to(self.copy.parent):
            then = self.copy / path.relative_to(self.root)
            return then if then.exists() else path
        return path


@dataclass(frozen=True)
class Solver:
    """A solver that has been found and classified, but not yet loaded."""

    name: str
    kind: Kind
    target: str  # an import name, a path or a command line
    form: str  # how it is taken, in a word
    taken_as: str  # and in a phrase
    arguments: tuple[str, ...] = ()  # what names it on a command line
    source: str = ""  # how the user wrote a file or a command
    function: str | None = None  # in place of `solve` and `solve_batch`
    named: bool = True  # as against being one of "all"
    snapshot: Snapshot | None = None
    version: str | None = None  # what the user wrote after the @
    revision: str | None = None  # the commit
    old_tree: OldTree | None = None  # which holds the snapshot's files, if there is a `version`
    site: str | None = None  # whose boards it is written for; None if it takes any board
    driven: bool = False  # a site's bare function, which needs a driver around it
    unsupported: str = ""  # why it cannot be run, if that is known already
    pickled: bytes = b""  # a function from the caller's own process
    cflags: str = ""  # the user's own
    subject: str | None = None  # of its commit, if it is one of a file's history
    docstring: str = ""  # of a function, which has no file of its own to take one from
    is_named_by_user: bool = False
    chosen_line: int | None = None  # of the one that is judged, if its file has several solutions
    is_edited: bool = False  # by us, to try a repair or to count a line
    is_found: bool = False  # in a folder or a note, as against being named by the user
    is_harmless: bool = False  # it has nothing with which to write, delete or start a process
    max_cells_line: str = "MAX_CELLS = 100"  # what would limit it to small boards, in its language
    tools: tuple[str, ...] = ()  # the programs that build and run it
    linked: tuple[Path, ...] = ()  # the files and folders that the user's compiler flags name
    readable: tuple[Path, ...] = ()  # what it may read of the user's, even in the sandbox
    listable: tuple[Path, ...] = ()  # and the folders in which it may look for those files

    @property
    def is_a_module(self) -> bool:
        """Whether it is called in process, as against being a whole program."""
        return self.kind not in ("program", "command")

    @property
    def is_users_own(self) -> bool:
        """Whether it is a module or a function that the user chose to run, as it is today."""
        return self.is_a_module and not (self.is_found or self.version or self.is_edited)

    @property
    def key(self) -> tuple[object, ...]:
        """A key that is equal for two arguments that name the same solver."""
        is_one_of_several = self.is_named_by_user or (self.snapshot and self.snapshot.language)
        return self.target, self.function, self.version, bool(is_one_of_several) and self.name

    @property
    def digest(self) -> str | None:
        if self.snapshot:
            return self.snapshot.digest
        return hashlib.sha256(self.pickled).hexdigest()[:16] if self.pickled else None

    @property
    def path(self) -> Path | None:
        """The file, if the user named one."""
        return Path(self.target) if self.snapshot and self.source else None

    @property
    def stem(self) -> str:
        """The name of its saved boards and patches, which no other solver has in any job."""
        label = identity = self.name
        if self.path:
            here = self.path.is_relative_to(Path.cwd())
            place = self.path.relative_to(Path.cwd()) if here else self.path
            part = self.source.rpartition(self.path.name)[2]  # its function, version or line
            label, identity = self.path.name + part, str(place) + part
        elif self.kind != "built-in":
            identity = f"{self.kind} {self.source or self.name}"
        if re.fullmatch(r"[\w-]{1,50}\.\w+", identity):
            return identity.removesuffix(".py")
        label = re.sub(r"[^\w.-]+", "_", label.removesuffix(".py")).lstrip(".")[:60] or "solver"
        return f"{label}.{hashlib.sha256(os.fsencode(identity)).hexdigest()[:6]}"

    def in_users_terms(self, text: str) -> str:
        if self.old_tree is None:
            return text
        return text.replace(str(self.old_tree.copy), str(self.old_tree.root).rstrip("/"))

    def edited(self, text: str) -> Self:
        assert self.snapshot
        texts = {**self.snapshot.texts, self.snapshot.path.name: text}
        snapshot = replace(self.snapshot, texts=texts, current=False)
        return replace(self, snapshot=snapshot, is_edited=True)


def as_utf8(source: str) -> bytes:
    return _CODING_LINE.sub(r"\1utf-8", source).encode(errors="replace")
