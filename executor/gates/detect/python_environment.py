"""Choose the command that builds a Python project's environment: uv, Poetry, Pipenv or pip.

It is always `.venv` in the worktree, whatever is active, so that gates import the worktree's code
and the user's own environment keeps pointing at the user's checkout.
"""

import re
import shlex
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from executor.gates.detect.files import has_lock, read_text, read_toml, table
from executor.gates.detect.pyproject import (
    Pyproject,
    for_testing,
    requirement_files,
    setuptools_extras,
)

PIP_INSTALL = ".venv/bin/python -m pip install"
UV_SYNC = "UV_PROJECT_ENVIRONMENT=.venv uv sync"
POETRY_INSTALL = (
    "env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_CREATE=true"
    " POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"
)
PIPENV = "PIPENV_VENV_IN_PROJECT=1 PIPENV_IGNORE_VIRTUALENVS=1 pipenv"


@dataclass(frozen=True)
class Environment:
    setup: str
    requirements: list[str]
    locked: bool = False
    installer: str = PIP_INSTALL

    @property
    def locked_setup(self) -> str | None:
        return self.setup if self.locked else None

    def installs(self, package: str) -> bool:
        name = re.compile(rf"\s*{package.replace('-', '[-_.]')}(?![\w.-])", re.IGNORECASE)
        return any(map(name.match, self.requirements))

    def setup_with(self, package: str | None) -> str:
        return f"{self.setup} && {self.installer} {package}" if package else self.setup


def environment(root: Path, pyproject: Pyproject) -> Environment:
    if has_lock(root, "uv.lock"):
        return _uv(pyproject, locked=True)
    if (locked := has_lock(root, "poetry.lock")) or pyproject.tool("poetry"):
        return _poetry(pyproject, locked=locked)
    if pyproject.tool("uv") and not requirement_files(root):
        return _uv(pyproject, locked=False)
    return _pip(root, pyproject)


def pipenv(root: Path) -> Environment:
    path, locked = root / "Pipfile", has_lock(root, "Pipfile.lock")
    pipfile = read_toml(path)
    requirements = [*table(path, pipfile, "packages"), *table(path, pipfile, "dev-packages")]
    install = "sync --dev" if locked else "install --dev --skip-lock"
    return Environment(f"{PIPENV} {install}", requirements, locked)


def _uv(pyproject: Pyproject, *, locked: bool) -> Environment:
    settings = pyproject.tool("uv")
    extras, groups = for_testing(pyproject.extras), for_testing(pyproject.groups)
    flags = ["--frozen"] if locked else []
    flags += ["--all-packages"] if "workspace" in settings else []
    flags += _each("--extra", extras) + _each("--group", groups)
    requirements = pyproject.requirements(extras, groups + _uv_default_groups(pyproject))
    requirements += map(str, pyproject.array("tool", "uv", "dev-dependencies"))
    installer = "uv pip install --python .venv"
    return Environment(" ".join([UV_SYNC, *flags]), requirements, locked, installer)


def _uv_default_groups(pyproject: Pyproject) -> list[str]:
    chosen = pyproject.tool("uv").get("default-groups")
    if chosen == "all":
        return list(pyproject.groups)
    return ["dev"] if chosen is None else pyproject.array("tool", "uv", "default-groups")


def _poetry(pyproject: Pyproject, *, locked: bool) -> Environment:
    section = partial(pyproject.table, "tool", "poetry")
    optional = {name for name in section("group") if section("group", name).get("optional")}
    extras, chosen = for_testing([*pyproject.extras, *section("extras")]), for_testing(optional)
    groups = [*chosen, *({*section("group"), *pyproject.groups} - optional)]
    requirements = [
        *pyproject.requirements(extras, groups),
        *section("dependencies"),
        *section("dev-dependencies"),
        *(name for group in groups for name in section("group", group, "dependencies")),
    ]
    flags = _each("--extras", extras) + _each("--with", chosen)
    return Environment(" ".join([POETRY_INSTALL, *flags]), requirements, locked)


def _pip(root: Path, pyproject: Pyproject) -> Environment:
    extras = for_testing([*pyproject.extras, *setuptools_extras(root)])
    groups, files = for_testing(pyproject.groups), requirement_files(root)
    if _is_package(root, pyproject):
        arguments = ["-e", f".[{','.join(extras)}]" if extras else "."]
    else:
        arguments = pyproject.requirements(extras)
    arguments += _each("-r", files) + _each("--group", groups)
    steps = ["python3 -m venv .venv"]
    if groups:
        steps.append(f"{PIP_INSTALL} 'pip>=25.1'")  # the first to know dependency groups
    if arguments:
        steps.append(f"{PIP_INSTALL} {shlex.join(arguments)}")
    lines = [line for file in files for line in read_text(root / file).splitlines()]
    return Environment(" && ".join(steps), pyproject.requirements(extras, groups) + lines)


def _is_package(root: Path, pyproject: Pyproject) -> bool:
    """Whether it can be installed. An application with a [project] table may not build."""
    if pyproject.table("build-system") or "setup(" in read_text(root / "setup.py"):
        return True
    laid_out = bool(pyproject.tool("setuptools")) or (root / "src").is_dir()
    return laid_out and bool(pyproject.table("project"))


def _each(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]
