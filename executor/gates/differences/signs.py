"""Find in a failed gate's output the signs of a difference between sandbox and checkout."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from executor.gates.differences.candidates import Difference, Kind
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
FINDING_IN_ENVIRONMENT = re.compile(r"^(\./)?\.venv/\S+:\d+:\d+: ", re.MULTILINE)
ABSENT = re.compile(r"no such|not found|not exist|ENOENT|(not|n't|to) (find|open|read|load)", re.I)
UNSET = re.compile(
    r"not (set|defined|found|present)|unset|undefined|unbound|missing|required|must be|KeyError",
    re.IGNORECASE,
)
NO_SERVICE = re.compile(
    r"connection refused|ECONNREFUSED|(not|n't|to) connect|authentication failed", re.IGNORECASE
)
ADDRESS = re.compile(r".*(_URL|_URI|_DSN|HOST|PORT)")


def find_sign(
    sandbox: Sandbox, failure: Failure, tried: Sequence[Difference] = (), log: Path | None = None
) -> str:
    """`log` is of a trial without the differences `tried`. What it still misses, code has lost."""
    lines = _output(log).splitlines()
    was_in_place = any(it.kind is Kind.PLACE for it in tried)
    still_absent = "\n".join(filter(ABSENT.search, lines)) if was_in_place else ""
    supplied = {it.name for it in tried if it.kind in (Kind.VARIABLE, Kind.PATH_VARIABLE)}
    still_unset = supplied & _called_unset(lines)
    place = sign_of_the_place(sandbox, failure, still_absent)
    return place or _sign_of_variables(sandbox, failure, still_unset)


def sign_of_the_place(sandbox: Sandbox, failure: Failure, still_absent: str = "") -> str:
    said, root = _output(failure.log), sandbox.project.installed_root
    if outside := _missed_outside(sandbox, failure, said, still_absent):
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
    if FINDING_IN_ENVIRONMENT.search(said):
        return "It checks the packages that the set-up installed. Have it exclude `.venv`."
    if "Read-only file system" in said and not why_unconfined(sandbox.project):
        return (
            "Gates cannot write to your checkout, its repository or the sibling folders that it "
            "depends on. Aim that tool at a folder of the sandbox, by a flag or by `env` under "
            "[sandbox] in vc.toml."
        )
    return ""


def _sign_of_variables(sandbox: Sandbox, failure: Failure, still_unset: set[str]) -> str:
    """Name the shell's variables that the output calls missing, or that locate a lost service."""
    said, shell = _output(failure.log), withheld(sandbox)
    names = _called_unset(said.splitlines()).intersection(shell) - still_unset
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


def _called_unset(lines: list[str]) -> set[str]:
    return set(re.findall(r"\b[A-Z]\w{2,}", "\n".join(filter(UNSET.search, lines))))


def _missed_outside(sandbox: Sandbox, failure: Failure, said: str, still_absent: str) -> str | None:
    """Return a path that the output names, which leads somewhere only from the checkout."""
    if not (failure.gate and ABSENT.search(said)):
        return None
    above = re.escape(str(Path(sandbox.record.folder).parent.parent))
    for word in re.findall(rf"(?:{above}|(?<![\w./])\.\.)/[\w./@+-]*\w", said):
        if word in still_absent:
            continue
        here = os.path.normpath(sandbox.path / failure.gate.cwd / word)
        path = os.path.relpath(here, sandbox.path)
        there = sandbox.project.installed_root / path
        if path.startswith("../") and os.path.exists(there) and not os.path.exists(here):
            return path
    return None


def _output(log: Path | None) -> str:
    return end_of(log, LOG_BYTES) if log else ""
