"""Find editable installs of the checkout, and rewrite their paths for another tree."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from executor.concurrency.locks import Lock
from executor.errors import UsageError
from executor.project.repository import Repository
from executor.sandbox.python.interpreters import Interpreter, interpreters
from storage.files import replace_atomically

PATH_LISTS = ("*.pth", "*.egg-link")
FINDERS = ("_*editable*.py",)
QUOTED_PATH = re.compile(r"""(?<=')/[^'\n]*(?=')|(?<=")/[^"\n]*(?=")""")
LINK_FARM = "/build/__editable__."


@dataclass(frozen=True)
class Install:
    """A Python environment that may import from the checkout at `root`."""

    python: Interpreter
    root: Path

    def files(self, *globs: str) -> list[Path]:
        found = (file for site in self.python.sites for glob in globs for file in site.glob(glob))
        return sorted(file for file in found if not file.name.startswith("."))

    def import_folders(self) -> list[Path]:
        """Return the checkout's folders that are put on `sys.path`, relative to its root."""
        lists = self.files(*PATH_LISTS)
        named = (file.parent / line for file in lists for line in _lines(file) if _is_path(line))
        return [folder for path in named if (folder := self._in_checkout(path))]

    def finders(self) -> list[Path]:
        """Return the modules that map package names to paths in the checkout."""
        return [file for file in self.files(*FINDERS) if self._quotes_checkout(file)]

    def exists(self) -> bool:
        hooks = filter(self._quotes_checkout, self.files(*FINDERS, "*.pth"))
        return bool(self.import_folders()) or any(hooks)

    def redirected(self, file: Path, tree: Path) -> bytes:
        """Return a path list or a finder as it would be if `tree` had been installed."""

        def moved(path: Path) -> str:
            inside = self._in_checkout(path)
            return str(tree / inside if inside else path)

        lines = (
            moved(file.parent / line)
            if file.suffix == ".pth" and _is_path(line)
            else QUOTED_PATH.sub(lambda quoted: moved(Path(quoted[0])), line)
            for line in _lines(file)
        )
        return os.fsencode("\n".join(lines) + "\n")

    def _quotes_checkout(self, file: Path) -> bool:
        paths = QUOTED_PATH.findall(os.fsdecode(file.read_bytes()))
        return any(self._in_checkout(Path(path)) for path in paths)

    def _in_checkout(self, path: Path) -> Path | None:
        """Return the path within the checkout's code, or None. An environment there is not code."""
        path, prefix = path.resolve(), self.python.prefix
        in_environment = self.root in prefix.parents and path.is_relative_to(prefix)
        is_code = path.is_relative_to(self.root) and not in_environment
        return path.relative_to(self.root) if is_code else None


def editable_installs(project: Repository) -> list[Install]:
    return [install for install in _candidates(project) if install.exists()]


def require_redirectable(project: Repository) -> None:
    """Refuse setuptools' strict mode, which imports through links that no sandbox has."""
    for install in editable_installs(project):
        if any(LINK_FARM in f"/{folder}" for folder in install.import_folders()):
            raise UsageError(
                f"{install.python.prefix} has a strict editable install of this checkout, so gates "
                "would test your files instead of the sandbox's. Install it again with a plain "
                "`pip install -e .`."
            )


def point_back(project: Repository, tree: Path) -> list[Path]:
    """Point installs of `tree` back at the checkout, and return the files that were fixed.

    An installer that is run by its full path can write to the user's environment.
    """
    ours, theirs, fixed = os.fsencode(tree), os.fsencode(project.installed_root), []
    for install in _candidates(project):
        for file in install.files(*PATH_LISTS, *FINDERS):
            if ours in file.read_bytes():
                with project.lock(Lock.INSTALLS):
                    replace_atomically(file, file.read_bytes().replace(ours, theirs))
                fixed.append(file)
    return fixed


def _candidates(project: Repository) -> list[Install]:
    return [Install(python, project.installed_root.resolve()) for python in interpreters(project)]


def _lines(file: Path) -> list[str]:
    return [line.rstrip() for line in os.fsdecode(file.read_bytes()).splitlines()]


def _is_path(line: str) -> bool:
    return bool(line) and not line.startswith(("#", "import ", "import\t"))
