"""Detect a Python project's static checks and test runner."""

import re
from pathlib import Path

from executor.gates.detect.files import has_lock, own_files, read_text
from executor.gates.detect.pyproject import Pyproject
from executor.gates.detect.python_environment import Environment, environment, pipenv
from executor.gates.detect.toolchain import Toolchain

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*.txt")
DEPENDENCY_FILES = (*MANIFESTS, "constraints*.txt", "uv.lock", "poetry.lock", ".python-version")
PYTEST = "python3 -m pytest"
DEFINES_A_TEST = re.compile(r"^\s*(async )?def test", re.MULTILINE)


def detect(root: Path) -> Toolchain:
    return _toolchain(root, signs=(*MANIFESTS, "manage.py"))


def detect_pipenv(root: Path) -> Toolchain:
    """Detect a project with a Pipfile, unless it has since moved to uv or Poetry."""
    if has_lock(root, "uv.lock") or has_lock(root, "poetry.lock"):
        return Toolchain()
    return _with_environment(root, Pyproject(root), pipenv(root))


def detect_loose_tests(root: Path) -> Toolchain:
    """Detect a project that is only scripts and their tests, with no manifest."""
    return _toolchain(root, signs=("test*.py", "test*/test*.py"))


def _toolchain(root: Path, signs: tuple[str, ...]) -> Toolchain:
    if not any(any(root.glob(pattern)) for pattern in signs):
        return Toolchain()
    pyproject = Pyproject(root)
    return _with_environment(root, pyproject, environment(root, pyproject))


def _with_environment(root: Path, pyproject: Pyproject, env: Environment) -> Toolchain:
    gates = _static_checks(root, pyproject, env)
    if runner := _test_runner(root, pyproject, env):
        gates["test"] = runner
    if not gates:
        return Toolchain({}, env.locked_setup, env.locked_setup)
    lacks_pytest = runner == PYTEST and not env.installs("pytest")
    return Toolchain(gates, env.setup_with("pytest" if lacks_pytest else None), env.locked_setup)


def _static_checks(root: Path, pyproject: Pyproject, env: Environment) -> dict[str, str]:
    """Return the checkers that the project both configures and installs."""
    gates = {}
    ruff_files = (root / "ruff.toml", root / ".ruff.toml")
    if env.installs("ruff") and (pyproject.tool("ruff") or any(map(Path.is_file, ruff_files))):
        gates["lint"] = "ruff check --no-fix"
    if env.installs("mypy") and pyproject.tool("mypy").keys() & {"files", "packages", "modules"}:
        gates["typecheck"] = "mypy"
    if _is_django(root):
        gates["check"] = "python3 manage.py check"
    return gates


def _test_runner(root: Path, pyproject: Pyproject, env: Environment) -> str | None:
    sources = {path: read_text(path) for path in own_files(root, "test*.py", "*_test.py")}
    tests = {path: text for path, text in sources.items() if DEFINES_A_TEST.search(text)}
    configured = _configures_pytest(root, pyproject)
    if not tests:
        return PYTEST if configured and sources else None
    if _is_django(root):
        return PYTEST if configured and env.installs("pytest-django") else "python3 manage.py test"
    plain = all("TestCase" in text and "pytest" not in text for text in tests.values())
    if plain and not configured and not env.installs("pytest"):
        return _unittest(root, list(tests)) or PYTEST
    return PYTEST if configured or any(map(_pytest_collects, tests)) else None


def _unittest(root: Path, tests: list[Path]) -> str | None:
    """Return a command that finds every test, if there is one: unittest skips the rest silently."""
    for start in (".", "tests", "test"):
        if all(_unittest_collects(root / start, test) for test in tests):
            return f"python3 -m unittest discover -s {start}"
    return None


def _unittest_collects(start: Path, test: Path) -> bool:
    if not (test.is_relative_to(start) and test.name.startswith("test")):
        return False
    packages = test.relative_to(start).parents[:-1]
    return all((start / package / "__init__.py").is_file() for package in packages)


def _pytest_collects(test: Path) -> bool:
    return test.match("test_*.py") or test.match("*_test.py")


def _configures_pytest(root: Path, pyproject: Pyproject) -> bool:
    return (
        "pytest" in pyproject.table("tool")
        or any((root / name).is_file() for name in ("pytest.ini", "pytest.toml", "conftest.py"))
        or "[tool:pytest]" in read_text(root / "setup.cfg")
        or "[pytest]" in read_text(root / "tox.ini")
    )


def _is_django(root: Path) -> bool:
    return "django" in read_text(root / "manage.py").lower()
