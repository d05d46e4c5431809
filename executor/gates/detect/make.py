"""Detect a makefile's `test` or `check` target."""

import re
from pathlib import Path

from executor.gates.detect.files import ci_runs, read_text

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order that make tries them
RULE = re.compile(r"^([^\t#:=\n][^#:=\n]*):(?!:*=)", re.MULTILINE)


def prefer_make(root: Path, gates: dict[str, str]) -> dict[str, str]:
    """Test with make where nothing else tests, or where the project's own CI does.

    Several test gates stay as they are, since the target may cover only one language.
    """
    commands = [f"make {name}" for name in ("test", "check") if name in _targets(root)]
    tests = [name for name in gates if name.endswith("test")]
    in_ci = [command for command in commands if ci_runs(root, command)]
    if commands and not tests:
        return gates | {"test": (in_ci or commands)[0]}
    # Beside other tests, a `check` target is as likely to be a linter.
    if len(tests) == 1 and "make test" in in_ci:
        return gates | {tests[0]: "make test"}
    return gates


def _targets(root: Path) -> set[str]:
    text = next(filter(None, (read_text(root / name) for name in MAKEFILES)), "")
    return {target for targets in RULE.findall(text) for target in targets.split()}
