"""Results from pytest and unittest, through a `sitecustomize` that every Python process loads.

An option or a named plugin would make pytest fail wherever it cannot be honoured. A folder on
PYTHONPATH that a command drops costs only the list.
"""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from executor.gates.detect.make import MAKEFILES
from executor.gates.results.protocol import Source

HERE = Path(__file__).parent
OBSERVER = ("__init__.py", "session.py", "for_pytest.py", "for_unittest.py", "for_tox.py")
LAUNCHERS = ("python", "python3", "pytest", "py.test", "coverage", "uv", "poetry", "pdm", "pipenv")
SCRIPT_BYTES = 1 << 20


class Python(Source):
    def prepare(self, given: Mapping[str, str]) -> Mapping[str, str]:
        site = self.run.ship(HERE / "sitecustomize.py", "python/sitecustomize.py").parent
        for name in OBSERVER:
            self.run.ship(HERE / "observer" / name, f"python/_vc_observer/{name}")
        variables = {"PYTHONPATH": _in_front(site, given.get("PYTHONPATH"))}
        if self._sets_its_own_path():
            variables["PATH"] = _in_front(self._launchers(given["PATH"]), given["PATH"])
        return variables

    def _sets_its_own_path(self) -> bool:
        """Whether the command, or a script that it names, is like `PYTHONPATH=src pytest`."""
        gate = self.run.gate
        words = set(re.findall(r"[\w./-]+", gate.run))
        names = {*words, *(MAKEFILES if "make" in words else ())}
        scripts = filter(os.path.isfile, (self.run.root / gate.cwd / name for name in names))
        return "PYTHONPATH" in gate.run or any(map(_mentions_the_path, scripts))

    def _launchers(self, path: str) -> Path:
        """Make a folder of stand-ins that put us back on PYTHONPATH and start the real program."""
        launcher = self.run.ship(HERE / "launcher.sh", "python-launchers/.launcher")
        launcher.chmod(0o755)
        for name in LAUNCHERS:
            if shutil.which(name, path=path):
                launcher.with_name(name).symlink_to(launcher)
        return launcher.parent


def _mentions_the_path(script: Path) -> bool:
    if not os.access(script, os.R_OK):
        return False
    with script.open("rb") as file:
        return b"PYTHONPATH=" in re.sub(rb"[ :?]", b"", file.read(SCRIPT_BYTES))


def _in_front(folder: Path, others: str | None) -> str:
    return os.pathsep.join(filter(None, (str(folder), others)))
