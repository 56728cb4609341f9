"""What a confined process may read besides its own files: the system, Python and its toolchain.

Any of these may lie under the home folder, or may hold it. So each function takes the `private`
folders, and gives no path that would open one of them.
"""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from generators.imports import OUR_PACKAGES

OUR_FOLDER = Path(__file__).resolve().parents[2]
DEVICES = tuple(Path("/dev", name) for name in ("null", "zero", "full", "random", "urandom"))

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/proc", "/sys"),
    *("/nix/store", "/gnu/store", "/snap"),
)
_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_HELPERS = ("cc", "as", "ld")  # which compilers start
_VERSION_MANAGERS = (
    *(".rustup", ".pyenv", ".nvm", ".nodenv", ".volta", ".sdkman", ".jenv", ".goenv"),
    *(".asdf", ".asdfrc", ".tool-versions", ".config/mise", ".local/share/mise"),
)
_TOOL_VARIABLE = re.compile(
    r"GOROOT|JAVA_HOME|SDKROOT|DEVELOPER_DIR|DOTNET_ROOT"
    r"|(?:ASDF|MISE|RUSTUP|JENV|GOENV|NODENV|VOLTA|SDKMAN)_(?!\w*(?:TOKEN|KEY))\w+"
)
_PATH_IN_A_SCRIPT = re.compile(r"""(\$\{?HOME\}?"?|~)?(/[^\s"':;$]+)""")
_MOST_SCRIPT_BYTES = 4096


def private_folders(*folders: Path) -> frozenset[Path]:
    """The given folders and the user's own. In .local and .cargo, tools lie beside secrets."""
    home = home_folder()
    own = [home, home / ".local", home / ".cargo", Path.cwd(), *folders]
    return frozenset(folder.resolve() for folder in own)


def home_folder() -> Path:
    return Path(os.path.expanduser("~")).absolute()  # noqa: PTH111 (Path raises if there is none)


def real_path(path: Path) -> Path:
    """As `Path.resolve`, which before Python 3.13 raises on a loop of links."""
    return Path(os.path.realpath(path))


def system_paths(private: Collection[Path]) -> Iterator[Path]:
    for folder in _SYSTEM:
        yield from _around(Path(folder).resolve(), private)


def python_paths(private: Collection[Path]) -> Iterator[Path]:
    """The interpreter, its libraries and ladderbench's own packages."""
    yield from (OUR_FOLDER / name for name in OUR_PACKAGES)
    yield Path(sys.executable)
    for prefix in sys.prefix, sys.base_prefix:
        yield from _prefix(Path(prefix), private)
    # What stands before the standard library is PYTHONPATH, or the folder of the caller's script.
    stdlib = sysconfig.get_path("stdlib")
    libraries = sys.path[sys.path.index(stdlib) :] if stdlib in sys.path else []
    yield from public([*map(Path, libraries), *listed_in("PYTHONPATH")], private)
    yield from public(listed_in("LD_LIBRARY_PATH"), private)


def toolchain_paths(tools: Iterable[str], private: Collection[Path]) -> Iterator[Path]:
    """Where these programs are installed, through any links, shims and version managers."""
    yield from (home_folder() / name for name in _VERSION_MANAGERS)
    named = [Path(value) for value in tool_variables().values() if value.startswith("/")]
    yield from public([*listed_in("PATH"), *named], private)
    for shims in (folder for folder in listed_in("PATH") if folder.name == "shims"):
        yield from _prefix(shims.parent, private)
    programs = [Path(found).absolute() for found in map(shutil.which, [*tools, *_HELPERS]) if found]
    for program in programs:
        programs += {program.resolve(), *_started_by(program)}.difference(programs)
        yield program
        if program.parent.name in ("bin", "shims"):
            yield from _prefix(program.parents[1], private)
        else:
            yield from public([program.parent], private)


def tool_variables() -> dict[str, str]:
    """What a compiler or an interpreter needs if it stands behind a version manager's shim."""
    found = {name: value for name, value in os.environ.items() if _TOOL_VARIABLE.fullmatch(name)}
    for kind in "DATA", "CONFIG":  # of these shared folders, mise needs only its own part
        if folder := os.environ.get(f"XDG_{kind}_HOME"):
            found.setdefault(f"MISE_{kind}_DIR", f"{folder}/mise")
    return found


def listed_in(variable: str) -> list[Path]:
    return [Path(each) for each in os.environ.get(variable, "").split(os.pathsep) if each]


def public(paths: Iterable[Path], private: Collection[Path]) -> Iterator[Path]:
    return (path for path in paths if not holds(path, private))


def holds(folder: Path, private: Collection[Path]) -> bool:
    """Whether the folder is one of the private ones, or lies above one."""
    real = real_path(folder)
    return any(each.is_relative_to(real) for each in private)


def _prefix(prefix: Path, private: Collection[Path]) -> Iterator[Path]:
    """A whole installation, or only its usual parts if it shares its folder with private files."""
    if not holds(prefix, private):
        yield prefix
        return
    for part in _PARTS_OF_A_PREFIX:
        yield from _around((prefix / part).resolve(), private)


def _around(folder: Path, private: Collection[Path]) -> Iterator[Path]:
    """The folder, less any private one inside it, such as a project in /usr/src or /opt."""
    inside = [each for each in private if folder in each.parents]
    if not inside:
        yield folder
        return
    with suppress(OSError):
        for child in list(folder.iterdir()):
            if child not in inside and not child.is_symlink():
                yield from _around(child, inside)


def _started_by(program: Path) -> Iterator[Path]:
    """The programs that a short wrapper script names."""
    with suppress(OSError), program.open("rb") as file:
        text = file.read(_MOST_SCRIPT_BYTES).decode(errors="replace")
        for home, name in _PATH_IN_A_SCRIPT.findall(text) if text.startswith("#!") else []:
            path = Path(f"{home_folder() if home else ''}{name}")
            if "\0" not in name and path.is_file() and os.access(path, os.X_OK):
                yield path
