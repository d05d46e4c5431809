"""Read the test dependencies that a Python project declares."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from executor.gates.detect.files import Table, read_text, read_toml, table, unreadable

TEST_NAMES = ("test", "tests", "testing")
DEVELOPMENT_NAMES = ("dev", "develop", "development", "local")
REQUIREMENT_FILES = (
    "requirements-{}.txt",
    "requirements_{}.txt",
    "{}-requirements.txt",
    "{}_requirements.txt",
    "requirements/{}.txt",
)


class Pyproject:
    def __init__(self, root: Path) -> None:
        self._path = root / "pyproject.toml"
        self._document = read_toml(self._path)

    def table(self, *keys: str) -> Table:
        return table(self._path, self._document, *keys)

    def array(self, *keys: str) -> list[Any]:
        value = self.table(*keys[:-1]).get(keys[-1], [])
        if not isinstance(value, list):
            raise unreadable(self._path, f"`{keys[-1]}` should be a list")
        return list(value)

    def tool(self, name: str) -> Table:
        return self.table("tool", name)

    @property
    def extras(self) -> Table:
        return self.table("project", "optional-dependencies")

    @property
    def groups(self) -> Table:
        return self.table("dependency-groups")

    def requirements(self, extras: Iterable[str] = (), groups: Iterable[str] = ()) -> list[str]:
        """Return what installing the project with these extras and groups asks for."""
        entries = self.array("project", "dependencies")
        for extra in extras:
            entries += self.array("project", "optional-dependencies", extra)
        wanted = list(groups)
        for group in wanted:  # it grows as groups include others
            listed = self.array("dependency-groups", group)
            entries += listed
            included = (entry.get("include-group") for entry in listed if isinstance(entry, dict))
            wanted += [name for name in included if name and name not in wanted]
        return [entry for entry in entries if isinstance(entry, str)]


def for_testing(names: Iterable[str]) -> list[str]:
    """Choose among extras or groups: those for tests, or else the heavier ones for development."""
    offered = set(names)
    tests = [name for name in TEST_NAMES if name in offered]
    return tests or [name for name in DEVELOPMENT_NAMES if name in offered]


def setuptools_extras(root: Path) -> list[str]:
    """Return the extras that setup.py and setup.cfg may declare; pip only warns of a wrong one."""
    script = read_text(root / "setup.py")
    section = read_text(root / "setup.cfg").partition("[options.extras_require]")[2]
    in_script = re.findall(r"""(\w+)["']?\s*[:=]""", script) if "extras_require" in script else []
    return [*in_script, *re.findall(r"^(\w+)\s*=", section.partition("\n[")[0], re.MULTILINE)]


def requirement_files(root: Path) -> list[str]:
    named = {
        name: files
        for name in (*TEST_NAMES, *DEVELOPMENT_NAMES)
        if (files := _present(root, (form.format(name) for form in REQUIREMENT_FILES)))
    }
    base = _present(root, ("requirements.txt", "requirements/base.txt"))
    return base[:1] + [file for name in for_testing(named) for file in named[name]]


def _present(root: Path, names: Iterable[str]) -> list[str]:
    return [name for name in names if (root / name).is_file()]
