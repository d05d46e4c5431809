"""A virtual environment that replaces, in a sandbox, one in which the checkout is installed.

It sees the same packages, with the sandbox in the checkout's place, and takes new installs.
"""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from executor.sandbox.python.editable import Install
from executor.sandbox.removal import remove

PYTHON_SCRIPT = re.compile(rb"#!.*python[\d.]*( -\w+)?\n|#!/bin/sh\n'''exec' ")


class Overlay:
    def __init__(self, installs: list[Install], tree: Path) -> None:
        self._installs, self._tree = installs, tree
        self._python = installs[0].python
        # uv looks upwards for this name: it finds ours after the worktree's, before the checkout's.
        self.prefix = tree.parent / ".venv"
        self._bin = self.prefix / "bin"
        self._finders = self.prefix / "finders"

    def create(self) -> None:
        """Recreate the environment, without whatever was installed in it."""
        remove(self.prefix)
        self._bin.mkdir(parents=True)
        version = self._python.versioned_name.removeprefix("python")
        config = f"home = {self._python.base.parent}\nversion_info = {version}\n"
        config += "include-system-site-packages = false\n"
        (self.prefix / "pyvenv.cfg").write_bytes(os.fsencode(config))
        self._add_programs()
        self._add_packages()
        self._finders.mkdir()
        for install in reversed(self._installs):  # the first on PATH has the last word
            for file in install.finders():
                (self._finders / file.name).write_bytes(install.redirected(file, self._tree))

    def variables(self, given: Mapping[str, str]) -> dict[str, str]:
        """Return the variables that activate it. PYTHONPATH covers an interpreter run by path."""
        path = given["PATH"].split(os.pathsep)
        if self._python.reached_by in path:
            path.insert(path.index(self._python.reached_by), str(self._bin))
        sources = [self._tree / folder for it in self._installs for folder in it.import_folders()]
        imports = [*map(str, [self._finders, *sources]), given.get("PYTHONPATH")]
        changed = {
            "PATH": os.pathsep.join(path),
            "PYTHONPATH": os.pathsep.join(dict.fromkeys(filter(None, imports))),
        }
        if (active := given.get("VIRTUAL_ENV")) and Path(active).resolve() == self._python.prefix:
            changed["VIRTUAL_ENV"] = str(self.prefix)
        return changed

    def _add_programs(self) -> None:
        for name in ("python", "python3", self._python.versioned_name):
            (self._bin / name).symlink_to(self._python.base)
        for script in filter(_is_python_script, self._python.programs.iterdir()):
            if not (wrapper := self._bin / script.name).exists():
                command = shlex.join([str(self._bin / "python"), str(script)])
                wrapper.write_bytes(os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
                wrapper.chmod(0o755)

    def _add_packages(self) -> None:
        install = self._installs[0]
        site = self.prefix / "lib" / self._python.versioned_name / "site-packages"
        site.mkdir(parents=True)
        # Named to be read first, since the other lists may import from these folders.
        folders = "".join(f"{folder}\n" for folder in self._python.sites)
        (site / "!packages.pth").write_bytes(os.fsencode(folders))
        for file in (*install.files("*.pth"), *install.finders()):
            (site / file.name).write_bytes(install.redirected(file, self._tree))


def _is_python_script(program: Path) -> bool:
    if not (program.is_file() and os.access(program, os.R_OK | os.X_OK)):
        return False
    with program.open("rb") as file:
        return bool(PYTHON_SCRIPT.match(file.read(512)))
