"""Find in a failed gate's output the signs of a difference between sandbox and checkout."""

import json
import os
import re
from pathlib import Path

from executor.gates.differences.variables import mentioned, withheld
from executor.gates.missing_files import LOG_BYTES
from executor.gates.verdict import Failure
from executor.process.output import end_of
from executor.sandbox.confinement import why_unconfined
from executor.sandbox.sandbox import Sandbox

UNTRUSTED = re.compile(r"direnv: error .* is blocked|mise .*not trusted")
TOO_LONG = re.compile(
    r"AF_UNIX path too long|too long unix socket path|socket path.* too long|SUN_LEN"
)
ABSENT = re.compile(r"no such|not found|not exist|ENOENT|(not|n't|to) (find|open|read|load)", re.I)
UNSET = re.compile(
    r"not (set|defined|found|present)|unset|undefined|unbound|missing|required|must be|KeyError",
    re.IGNORECASE,
)
NO_SERVICE = re.compile(
    r"connection refused|ECONNREFUSED|(not|n't|to) connect|authentication failed", re.IGNORECASE
)
ADDRESS = re.compile(r".*(_URL|_URI|_DSN|HOST|PORT)")


def sign_of_the_place(sandbox: Sandbox, failure: Failure) -> str:
    said, root = _output(failure), sandbox.project.installed_root
    if outside := _missed_outside(sandbox, failure, said):
        or_link = f", or have `setup` under [sandbox] in vc.toml link it at {outside}"
        return (
            f"It needs {os.path.normpath(root / outside)}, which is outside the repository. Name "
            f"it by that path{'' if outside.startswith('../../') else or_link}."
        )
    if UNTRUSTED.search(said):
        return (
            "direnv or mise does not trust the project's file, and a sandbox gets only the trust "
            "that your checkout has. Run `direnv allow` or `mise trust` there."
        )
    if TOO_LONG.search(said):
        return (
            "A socket's path is too long. Give `root` under [sandbox] in vc.toml a short folder, "
            "or have the test put its socket in TMPDIR."
        )
    if "Read-only file system" in said and not why_unconfined(sandbox.project):
        return (
            "Gates cannot write to your checkout, its repository or the sibling folders that it "
            "depends on. Aim that tool at a folder of the sandbox, by a flag or by `env` under "
            "[sandbox] in vc.toml."
        )
    return ""


def sign_of_variables(sandbox: Sandbox, failure: Failure) -> str:
    """Name the shell's variables that the output calls missing, or that locate a lost service."""
    said, shell = _output(failure), withheld(sandbox)
    complaints = "\n".join(filter(UNSET.search, said.splitlines()))
    names = set(shell).intersection(re.findall(r"\b[A-Z]\w{2,}", complaints))
    if not names and NO_SERVICE.search(said):
        addresses = filter(ADDRESS.fullmatch, shell)
        names = mentioned(sandbox, addresses, failure.gate.run if failure.gate else "")
    if not names:
        return ""
    listed = json.dumps([*sandbox.project.settings.sandbox.pass_env, *sorted(names)])
    return (
        f"It seems to need {', '.join(sorted(names))}, which your shell has and a sandbox does not "
        f"get. Under [sandbox] in vc.toml, put `pass_env = {listed}`, or give a value for tests, "
        "even an empty one, in `env`."
    )


def _missed_outside(sandbox: Sandbox, failure: Failure, said: str) -> str | None:
    """Return a path that the output names, which leads somewhere only from the checkout."""
    if not (failure.gate and ABSENT.search(said)):
        return None
    above = re.escape(str(Path(sandbox.record.folder).parent.parent))
    for word in re.findall(rf"(?:{above}|(?<![\w./])\.\.)/[\w./@+-]*\w", said):
        here = os.path.normpath(sandbox.path / failure.gate.cwd / word)
        path = os.path.relpath(here, sandbox.path)
        there = sandbox.project.installed_root / path
        if path.startswith("../") and os.path.exists(there) and not os.path.exists(here):
            return path
    return None


def _output(failure: Failure) -> str:
    return end_of(failure.log, LOG_BYTES) if failure.log else ""
