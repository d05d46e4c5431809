"""Find the user's Python environments that a command in a sandbox might use."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from executor.process.helpers import ask
from executor.project.repository import Repository
from storage.git import Git

DESCRIBE = """\
import json, site, sys
own = [] if sys.prefix != sys.base_prefix else [site.getusersitepackages()]
base = getattr(sys, "_base_executable", sys.executable)  # Python 3.7 and older lack it
print(json.dumps([
    sys.executable, base, sys.prefix, "python%d.%d" % sys.version_info[:2],
    own + site.getsitepackages(),
]))"""
BIN_FOLDER = re.compile(r"""(?:(?<=")[^"]*|(?<=')[^']*|[^\s"'=:;&|(]*)/bin(?=[/:])""")


@dataclass(frozen=True)
class Interpreter:
    reached_by: str  # a folder of programs, which may hold only a version manager's shims
    programs: Path
    base: Path
    prefix: Path
    versioned_name: str
    sites: list[Path]


def interpreters(project: Repository) -> list[Interpreter]:
    """Return the environments. Each is queried once, and none in a project without Python."""
    settings, root = project.settings, project.installed_root
    scripts = [settings.sandbox.setup or "", *(gate.run for gate in settings.gates or ())]
    active = os.environ.get("VIRTUAL_ENV")
    folders = [
        *os.get_exec_path(),
        *([f"{active}/bin"] if active else []),
        *(
            os.path.expanduser(os.path.expandvars(folder))
            for text in (*scripts, *settings.sandbox.env.values())
            for folder in BIN_FOLDER.findall(text)
        ),
        str(root / project.folder / ".venv/bin"),
        str(root / ".venv/bin"),
    ]
    return _interpreters_in(root, tuple(dict.fromkeys(filter(os.path.isabs, folders))))


@cache
def _interpreters_in(root: Path, folders: tuple[str, ...]) -> list[Interpreter]:
    if not Git(root).entries("ls-files", "--", "*.py"):
        return []
    return [found for folder in folders if (found := _describe(folder, root))]


def _describe(folder: str, root: Path) -> Interpreter | None:
    if not (python := shutil.which("python3", path=folder)):
        return None
    asked = ask([python, "-IBc", DESCRIBE], cwd=root)
    if asked.returncode:  # a shim with no version behind it imports nothing either
        return None
    executable, base, prefix, name, sites = json.loads(asked.stdout.splitlines()[-1])
    places = Path(executable).parent, Path(base).resolve(), Path(prefix).resolve()
    return Interpreter(folder, *places, name, [Path(site) for site in sites])
