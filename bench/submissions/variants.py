"""Build many copies of a program at once, since starting a compiler for each would be too slow."""

import re
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from bench import system
from bench.runners.interface import Fault, Limits, VariantRun
from bench.runners.sandbox import may_run_edits
from bench.solvers.solver import as_utf8
from bench.submissions import build, linking, toolchain
from bench.submissions.build import Build
from bench.submissions.languages import Command
from bench.submissions.launcher import Launcher
from bench.submissions.program import Program, with_memory
from generators import Board

_ERROR_IN_A_COPY = re.compile(r"^variant(\d+):[\d:]+ +(?:error|required from)", re.M)
_NAMED_BY_THE_LINKER = re.compile(r"variant(\d+)(?:::|'| in )")


class ProgramVariantBuilder:
    """A `strict` one fails a run that may have gone otherwise in a process of its own."""

    def __init__(
        self,
        program: Program,
        like: Build,
        limits: Limits,
        counts: Path | None = None,
        *,
        strict: bool = False,
    ) -> None:
        assert like.unit
        self._program, self._like, self._unit = program, like, like.unit
        self._limits, self._strict = limits, strict
        self._counts = (str(counts),) if counts else ()
        self._launcher: Launcher | None = None

    def build(self, sources: Sequence[str]) -> list[VariantRun | None]:
        is_edited = any(source != self._unit.text for source in sources)
        if is_edited and not may_run_edits(self._program.solver, self._program.sandbox.workspace):
            return [None] * len(sources)
        texts = list(map(self._unit.for_compiler, sources))
        commands = (self._for_a_server if self._unit.language.warm else self._linked)(texts)
        return [partial(self._variant, command) if command else None for command in commands]

    def stop(self) -> None:
        if self._launcher:
            self._launcher.stop()

    def _for_a_server(self, texts: list[str]) -> list[Command | None]:
        """A warm server compiles a file when it is first asked to run it."""
        root = self._program.sandbox.folder()
        paths = [root / str(number) / self._unit.name for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.parent.mkdir()
            path.write_bytes(as_utf8(text))
        return [(str(path), *self._counts) for path in paths]

    def _linked(self, texts: list[str]) -> list[Command | None]:
        """C or C++: all the texts in one executable, whose argument picks the `main` to call."""
        folder, grammar = self._program.sandbox.folder(), self._unit.language.grammar
        parts = {n: linking.isolate(text, grammar, n) for n, text in enumerate(texts)}
        while parts:
            (folder / self._unit.name).write_bytes(as_utf8(linking.link(parts.values())))
            status, said = self._compile(folder / self._unit.name, "-include", str(self._header))
            if not status:
                break
            broken = _ERROR_IN_A_COPY.findall(said) or _NAMED_BY_THE_LINKER.findall(said)
            sound = {number: part for number, part in parts.items() if str(number) not in broken}
            parts = sound if len(sound) < len(parts) else {}
        commands = {
            number: (str(folder / system.EXECUTABLE), str(at)) for at, number in enumerate(parts)
        }
        return [commands.get(number) for number in range(len(texts))]

    @cached_property
    def _header(self) -> Path:
        """It includes all that the program does. The compiler finds its precompiled form."""

        def precompile() -> Path:
            folder = self._program.sandbox.folder()
            includes = linking.includes(self._unit.for_compiler(self._unit.text))
            (folder / "includes.h").write_bytes(as_utf8(includes))
            self._compile(folder / "includes.h", "-c")
            return folder / "includes.h"

        return self._program.sandbox.workspace.shared(self._like.compiled.folder, precompile)

    def _compile(self, file: Path, *flags: str) -> tuple[int, str]:
        words = (file.name if word == "{source}" else word for word in self._unit.language.compile)
        command = (*self._unit.fill_in([*words, *self._like.dialect.flags]), "-O0", "-pipe", *flags)
        return toolchain.run(self._unit, command, file.parent, self._program.sandbox)

    def _variant(self, command: Command, board: Board, seconds: float) -> int | Fault:
        program, megabytes = self._program, self._limits.megabytes(board.cells)
        if self._launcher is None:
            server = build.warm_server(self._like, program.sandbox)
            self._launcher = program.launcher(self._like, with_memory(server, megabytes))
        megabytes += self._like.runtime.more_megabytes
        ended = self._launcher.run(command, program.input([board]), seconds, megabytes)
        if self._strict and ended.unsure:
            return Fault("unavailable")
        found = program.read_answers(ended, [board], self._limits)
        return found if isinstance(found, Fault) else found[0]
