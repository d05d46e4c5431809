"""Decide which files of a change are code, and whether any gate could notice a part of it."""

import re
from posixpath import splitext

from executor.configuration.settings import GateSettings
from executor.landing.guard.change import Change
from executor.landing.guard.languages import is_source, is_test_material
from executor.landing.guard.shell import commands

EXECUTABLE = "100755"
_RUNS_NO_CODE = {"true", "false", ":", "sleep", "echo", "exit", "test", "[", "grep", "touch"}
_ABOUT_THE_CODE = re.compile(r"(^|/)(docs?|documentation)/|\.d\.[cm]?ts$|^setup\.py$")


def may_run_code(gate: GateSettings) -> bool:
    """Judge by the command alone, which costs no call of git."""
    return any(words[0] not in _RUNS_NO_CODE for words in commands(gate.run))


def code_paths(change: Change) -> list[str]:
    """Return the changed source files and programs, but for tests, docs and packaging."""

    def is_code(path: str) -> bool:
        file = change.written.get(path)
        is_program = file and file.mode == EXECUTABLE and not splitext(path)[1]
        return bool(is_source(path) or is_program) and not (file and file.is_link)

    paths = filter(is_code, change.paths)
    return [it for it in paths if not is_test_material(it) and not _ABOUT_THE_CODE.search(it)]
