"""Find what a program needs in order to run, and no more of the folders around it."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from executor.project.repository import Repository
from executor.sandbox.strict.view import follow, is_within
from storage.files import content_of

SYSTEM = tuple(
    Path("/", name)
    for name in (
        *("usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "etc", "sys"),
        *("nix/store", "gnu/store", "var/lib/gems", "var/lib/ghc", "var/cache/fontconfig"),
    )
)
# Of the folder above a `bin`, only these are shown, unless a mark says that it is all one tool's.
PARTS = ("lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")
MARKS = (
    *("conda-meta", "pkg/tool", "lib/jvm.cfg", "bin/m2.conf"),  # conda, Go, Java, Maven
    *("Cellar", "autoload.php", "specifications", "shims"),  # Homebrew, Composer, gems, pyenv
)


@cache
def installations(
    folders: tuple[Path, ...], whole: tuple[Path, ...], shared: tuple[Path, ...]
) -> frozenset[Path]:
    """Return what to show for these folders of programs, and those of `whole` that can be."""
    search = _Search(shared)
    found = {path for path in whole if not is_mixed(path, shared)}
    found.update(path for folder in folders for path in search.folder(folder))
    return _outermost({it for it in found if os.path.exists(it) and not search.is_the_systems(it)})


@cache
def installation_of(program: Path, shared: tuple[Path, ...]) -> frozenset[Path]:
    return _outermost(set(_Search(shared).program(program)))


def mixed(project: Repository) -> tuple[Path, ...]:
    """Return folders that hold private things. None is shown whole, nor is any above one."""
    home = Path.home()
    usual = (home, *(home / name for name in (".config", ".cache", ".local/share", ".ssh")))
    ours = (project.root, project.installed_root, Path(tempfile.gettempdir()), Path("/tmp"))
    return tuple(path.resolve() for path in (*usual, *ours, Path("/run"), Path("/opt")))


def is_mixed(path: Path, shared: Iterable[Path]) -> bool:
    real = os.path.realpath(path)
    return any(is_within(folder, [real]) for folder in shared)


def _outermost(paths: set[Path]) -> frozenset[Path]:
    """Leave out each that another shows already, with every link on the way to it."""
    followed = {path: follow(path) for path in paths}
    folders = [real for real, _ in followed.values() if os.path.isdir(real)]
    return frozenset(
        path
        for path, (real, links) in followed.items()
        if not all(is_within(os.path.dirname(step), folders) for step in (real, *links))
    )


class _Search:
    """Goes from a folder of programs to their installations, and on through their links."""

    def __init__(self, shared: tuple[Path, ...]) -> None:
        self._shared = shared
        self._seen: set[Path] = set()
        self._private = [it for it in shared if is_within(it, SYSTEM)]  # such as /usr/src/app

    def is_the_systems(self, path: Path) -> bool:
        return all(map(self._in_the_system, (path, Path(os.path.realpath(path)))))

    def folder(self, folder: Path) -> Iterator[Path]:
        if folder in self._seen or not os.access(folder, os.R_OK) or not folder.is_dir():
            return
        self._seen.add(folder)
        if is_mixed(folder, self._shared):
            for file in filter(_is_program, folder.glob("[!.]*")):
                yield from (file, *self.program(file))
            return
        yield folder
        if (real := folder.resolve()).name in ("bin", "sbin", "shims", "condabin", ".bin"):
            yield from self._prefix(real.parent)
        is_own = not self._in_the_system(real)
        for entry in list(os.scandir(real)):
            if is_own or (entry.is_symlink() and not self.is_the_systems(Path(entry.path))):
                yield from self.program(Path(entry.path))

    def program(self, program: Path) -> Iterator[Path]:
        if program in self._seen or not _is_program(program):
            return
        self._seen.add(program)
        real, links = follow(program)
        if links or program.parent not in self._seen:
            yield program
        if interpreter := _interpreter_of(Path(real)):
            yield from self.program(interpreter)
        for file in map(Path, (*filter(os.path.isfile, links), real)):  # a venv's python is a link
            if packages := [it for it in file.parents if it.name == "node_modules"]:
                yield packages[-1]
            elif file.parent.name == "bin" or file.parts[1] == "opt":
                yield from self.folder(file.parent)

    def _prefix(self, prefix: Path) -> Iterator[Path]:
        if is_mixed(prefix, self._shared):
            yield from [prefix / "lib"] if prefix.name == ".local" else []  # of `pip --user`
        elif prefix.name == "node_modules" or any(os.path.exists(prefix / it) for it in MARKS):
            yield prefix
        else:
            yield from (prefix / part for part in PARTS)
        if base := re.search(rb"(?m)^home *= *(/.*?)\s*$", content_of(prefix / "pyvenv.cfg")):
            yield from self.folder(Path(os.fsdecode(base[1])))

    def _in_the_system(self, path: Path) -> bool:
        return is_within(path, SYSTEM) and not is_within(path, self._private)


def _interpreter_of(script: Path) -> Path | None:
    if not os.access(script, os.R_OK):
        return None
    with script.open("rb") as file:
        named = re.match(rb"#! *(/[^\s\0]+)", file.read(256))
    return Path(os.fsdecode(named[1])) if named else None


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)
