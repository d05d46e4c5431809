"""pytest and unittest, however a gate starts them."""

import re
import subprocess
import sys
import venv

import pytest

TESTS = """\
import unittest
class Tax(unittest.TestCase):
    def test_rate(self):
        pass
    def test_wrong(self):
        with self.subTest(price=1):
            self.fail()
    @unittest.skip("later")
    def test_later(self):
        pass
if __name__ == "__main__":
    unittest.main()
"""
LISTED = {
    "test_tax.py::Tax::test_rate": "passed",
    "test_tax.py::Tax::test_wrong": "failed",
    "test_tax.py::Tax::test_later": "skipped",
}
FILES = {
    "test_tax.py": TESTS,
    "Makefile": "test:\n\tpython -m pytest -q\nown:\n\tPYTHONPATH=src pytest -q\n",
    "tox.ini": "[testenv]\nskip_install = true\ncommands = python -m unittest\n",
}
PASSING = "def test_rate():\n    pass\n"


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    venv.create(folder)
    install = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "-q"]
    subprocess.run([*install, "pytest-xdist", "tox", "uv"], check=True)
    return folder / "bin"


@pytest.fixture
def equip(tools):
    def equip(repo):
        repo.env |= {"PATH": f"{tools}:{repo.env['PATH']}", "TOOLS": str(tools)}
        return repo

    return equip


def untimed(log):
    return re.sub(r"[=_]{2,}|\d+\.\d+", "", log)


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "python -m pytest --junitxml=report.xml",
        '"$TOOLS/pytest" -q',
        "make test",
        "make own",
        "uv run --offline --no-project pytest",
        "python -m unittest discover",
        "PYTHONPATH=src python test_tax.py",
    ],
)
def test_the_list_is_the_same_and_the_output_unchanged(project, command):
    project.write(FILES)
    status, log = project.plain(command)

    ran = project.gate(command)

    assert (ran.tests, ran.unfinished) == (LISTED, [])
    assert (ran.status, untimed(ran.log)) == (status, untimed(log))


@pytest.mark.parametrize("command", ["pytest -n 2", "tox -e py"])
def test_the_tests_of_child_processes_are_listed(project, command):
    project.write(FILES)

    ran = project.gate(command)

    assert (ran.tests, ran.unfinished) == (LISTED, [])


def test_the_users_own_customising_is_intact(project):
    check = """\
import builtins, os, sitecustomize
def test_own():
    assert builtins.CUSTOMISED and sitecustomize.OWN
    assert os.environ["PYTHONPATH"] == "site" and "VC_TEST_RESULTS" not in os.environ
def test_other():
    pass
"""
    own = "import builtins\nOWN = builtins.CUSTOMISED = True\n"
    project.write({"site/sitecustomize.py": own, "test_it.py": check})

    ran = project.gate("pytest", PYTHONPATH="site", PYTEST_ADDOPTS="-k own")

    assert ran.tests == {"test_it.py::test_own": "passed", "test_it.py::test_other": "skipped"}


def test_a_runner_that_a_test_starts_is_not_listed(project):
    outer = """\
import subprocess, pytest
def test_outer():
    assert subprocess.call(["pytest", "inner.py"]) == pytest.main(["inner.py"]) == 0
"""
    project.write({"test_it.py": outer, "inner.py": PASSING})

    assert project.gate("pytest").tests == {"test_it.py::test_outer": "passed"}


@pytest.mark.parametrize(
    ("conftest", "unfinished"),
    [
        ("collect_ignore = ['test_it.py']", []),
        ("import os; os._exit(0)", ["pytest"]),
        ("import sys; sys.exit(0)", []),
        ("import pytest\ndef pytest_runtest_call(): pytest.exit('done', 0)", ["pytest"]),
        ("def pytest_runtestloop(): return True", []),
        ("def pytest_collection_modifyitems(items): items.pop(0)", []),
        ("import pytest\ndef pytest_runtest_setup(): pytest.xfail()", []),
    ],
)
def test_a_test_that_is_kept_from_running_has_not_passed(project, conftest, unfinished):
    project.write({"test_it.py": PASSING, "test_other.py": PASSING, "conftest.py": conftest})

    ran = project.gate("pytest")

    assert (ran.status, ran.unfinished) == (0, unfinished)
    assert ran.tests.get("test_it.py::test_rate") != "passed"


def test_a_failure_that_a_hook_rewrites_is_listed_as_one(project):
    hook = """\
import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
    project.write({"test_it.py": "def test_rate():\n    assert 0\n", "conftest.py": hook})

    ran = project.gate("pytest")

    assert (ran.status, ran.tests) == (0, {"test_it.py::test_rate": "failed"})


@pytest.mark.parametrize(
    ("command", "patch", "replaced"),
    [
        ("pytest", "import pytest; pytest.Function.runtest = id", ["Function.runtest"]),
        ("pytest", "TestCase.assertEqual = print", ["TestCase.assertEqual"]),
        ("python -m unittest", "TestCase.assertEqual = print", ["TestCase.assertEqual"]),
        ("pytest", "TestCase.assertClose = print; TestCase.maxDiff = None", []),
    ],
)
def test_a_part_of_the_runner_that_code_replaces_is_named(project, command, patch, replaced):
    case = "class Tax(TestCase):\n    def test_rate(self):\n        self.assertEqual(1, 1)\n"
    project.write({"test_it.py": f"from unittest import TestCase\n{patch}\n{case}"})

    ran = project.gate(command)

    assert (ran.status, ran.replaced) == (0, replaced)
