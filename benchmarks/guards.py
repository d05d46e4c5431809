"""python -m benchmarks.guards [NAME ...] [--unmutated]

Take out each guard of guards.toml in a copy of the tree, and check that its test then fails.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager, nullcontext, suppress
from importlib.util import cache_from_source
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.etree import ElementTree

import psutil
from pytest import ExitCode  # noqa: PT013

from executor.process.shim import adopt_orphans
from tests.support.repo import PATIENCE, TREE

COPIED = (
    "executor",
    "storage",
    "migrations",
    "tests",
    "pyproject.toml",
    "vc_compat.py",
    "vc_launcher.py",
)
SHORT_TIMEOUT = ("tests/support/repo.py", f"PATIENCE = {PATIENCE}\n", "PATIENCE = 20\n")
LONGEST_TEST = 120
# A test that fails with one of these has noticed a broken edit, and not a missing guard.
SLIPS = re.compile(r"\b(Name|UnboundLocal|Import|ModuleNotFound|Syntax|Attribute|Type)Error\b")


class Guard(NamedTuple):
    behaviour: str
    file: str
    old: str
    new: str
    test: str


class Inconclusive(Exception):
    """The trial says nothing about the guard."""


def read_guards():
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    return {name: Guard(**entry) for name, entry in table.items()}


@contextmanager
def copy_of_the_tree():
    with TemporaryDirectory(prefix="vc-guards-") as folder:
        tree = Path(folder, "tree")
        tree.mkdir()
        for name in COPIED:
            (shutil.copytree if (TREE / name).is_dir() else shutil.copy)(TREE / name, tree / name)
        with edited(tree, *SHORT_TIMEOUT):
            yield tree


@contextmanager
def edited(tree, name, old, new):
    file = tree / name
    text = file.read_text() if file.exists() else ""
    if text.count(old) != 1:
        raise Inconclusive(f"{name} holds its text {text.count(old)} times. Correct the entry.")
    rewrite(file, text.replace(old, new))
    try:
        yield
    finally:
        rewrite(file, text)


def rewrite(file, text):
    """Rewrite a file so that Python's cache notices a same-size edit in the same second."""
    file.write_text(text)
    Path(cache_from_source(file)).unlink(missing_ok=True)


def failure_of(tree, test):
    """Return what the test fails with, or None if it passes."""
    results = tree.parent / "results.xml"
    places = (f"--junitxml={results}", f"--basetemp={tree.parent / 'scratch'}")
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", *places, test]
    try:
        done = subprocess.run(command, cwd=tree, capture_output=True, timeout=LONGEST_TEST)
    except subprocess.TimeoutExpired:
        raise Inconclusive(f"The test was still running after {LONGEST_TEST} s.") from None
    finally:
        end_descendants()
    if done.returncode in (ExitCode.OK, ExitCode.TESTS_FAILED):
        failure = ElementTree.parse(results).find(".//failure")
        if failure is not None and not SLIPS.search(failure.get("message")):
            return failure.get("message").partition("\n")[0]
        if done.returncode == ExitCode.OK and b" skipped" not in done.stdout:
            return None
    output = (done.stdout + done.stderr).decode(errors="replace")
    raise Inconclusive(f"The test did not reach a verdict:\n{output[-2000:]}")


def end_descendants():
    """End the processes that the product may leave behind without its guard."""
    family = psutil.Process().children(recursive=True)
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(family, timeout=PATIENCE)


def trial(tree, guard, *, mutate):
    """Return whether the test did as it should, and what it did."""
    try:
        with edited(tree, guard.file, guard.old, guard.new) if mutate else nullcontext():
            failure = failure_of(tree, guard.test)
    except Inconclusive as trouble:
        return False, str(trouble)
    if failure is None:
        return not mutate, "passes without its guard" if mutate else "passes"
    return mutate, f"fails with {failure[:120]}"


def main():
    guards = read_guards()
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", help="entries of guards.toml; all if none is given")
    parser.add_argument("--unmutated", action="store_true", help="check that the tests pass")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in guards]:
        parser.error(f"guards.toml has no {', '.join(unknown)}. It has: {', '.join(guards)}")
    names, wrong = options.names or list(guards), []
    adopt_orphans()
    with copy_of_the_tree() as tree:
        for name in names:
            is_right, what = trial(tree, guards[name], mutate=not options.unmutated)
            print(f"{'ok' if is_right else 'WRONG':5} {name}: {what}", flush=True)
            if not is_right:
                wrong.append(name)
    print(f"{len(names) - len(wrong)} of {len(names)} tests did as they should.")
    if wrong:
        parser.exit(1, "".join(f"Not shown, {name}: {guards[name].behaviour}\n" for name in wrong))


if __name__ == "__main__":
    main()
