"""List the differences from the checkout that a trial can take away, and put them in words."""

import json
import os
import tempfile
from enum import Enum, auto
from typing import NamedTuple

from executor import trees
from executor.gates.differences.variables import (
    is_plain,
    is_secret,
    mentioned,
    names_folders,
    withheld,
)
from executor.gates.plan import GatePlan
from executor.sandbox.bubblewrap import why_unavailable
from executor.sandbox.sandbox import Sandbox
from storage.terminal import some_of
from storage.workspace import FOLDER

MOST_FILES = 200
MOST_NAMED = 10


class Kind(Enum):
    PLACE = auto()
    TEMP = auto()
    CI = auto()
    VARIABLE = auto()
    PATH_VARIABLE = auto()  # it leads into the checkout
    PLACEHOLDER = auto()  # for a variable whose real value no trial may have
    FILE = auto()


class Difference(NamedTuple):
    kind: Kind
    name: str = ""
    value: str = ""


_PASS_ENV = (
    "It passes with {names}, which your shell has and a sandbox does not get. Put "
    "`pass_env = {list}` under [sandbox] in vc.toml."
)
WORDS = {
    Kind.PLACE: "It passes at {root}, and fails at a sandbox's path, {path}. {place}",
    Kind.TEMP: "It passes with your temp folder, and fails with a sandbox's own. Put "
    "`env = {{ TMPDIR = {value} }}` under [sandbox] in vc.toml.",
    Kind.CI: "It passes without `CI=1`, which gates get. Begin its command with `unset CI;`.",
    Kind.VARIABLE: _PASS_ENV,
    Kind.PLACEHOLDER: _PASS_ENV,
    Kind.PATH_VARIABLE: "It passes with {names}, which your shell aims at your checkout. Set that "
    "in the gate's command, with `$PWD` in place of {root}.",
    Kind.FILE: "It passes with your uncommitted changes to {names}. Commit them: a sandbox "
    "has only what is committed.",
}
ANY_PLACE = (
    "Look for a file that it reads above or beside your checkout, and name that by its full path. "
    "Or look for a tool that trusts by path, or for a path that is too long or has a space, "
    "which `root` under [sandbox] in vc.toml can change."
)


def find_candidates(sandbox: Sandbox, plan: GatePlan, commit: str) -> list[Difference]:
    is_strict, is_users = sandbox.record.is_strict, _is_checked_out(sandbox, commit)
    # The trial at the checkout's path shows a gate all that lies around it.
    found = [] if is_strict or why_unavailable() else [Difference(Kind.PLACE)]
    if "TMPDIR" not in sandbox.project.settings.sandbox.env:
        found.append(Difference(Kind.TEMP, "TMPDIR", tempfile.gettempdir()))
    if is_users or not is_strict:  # an agent's code could ask for any variable by naming it
        found += _variables(sandbox, plan)
    return found + (_uncommitted(sandbox) if is_users else [])


def describe(sandbox: Sandbox, needed: list[Difference], place: str) -> str:
    """Return a line for each kind. `place` is what the output says of the sandbox's place."""
    lines = []
    for kind in dict.fromkeys(it.kind for it in needed):
        alike = [it for it in needed if it.kind is kind]
        names = sorted(it.name for it in alike)
        words = WORDS[kind].format(
            names=some_of(names, MOST_NAMED),
            list=json.dumps([*sandbox.project.settings.sandbox.pass_env, *names]),
            value=json.dumps(alike[0].value, ensure_ascii=False),
            root=sandbox.project.root,
            path=sandbox.path,
            place=place or ANY_PLACE,
        )
        lines.append(words)
    return "\n".join(lines)


def _variables(sandbox: Sandbox, plan: GatePlan) -> list[Difference]:
    shell, root, found = withheld(sandbox), sandbox.project.root, []
    used = mentioned(sandbox, [*shell, "CI"], "\n".join(gate.run for gate in plan.gates))
    for name, value in sorted(shell.items()):
        if names_folders(name, value):
            paths = (f"{path}/" for path in value.split(os.pathsep))
            if any(path.startswith(f"{root}/") for path in paths):
                moved = value.replace(str(root), str(sandbox.path))
                found.append(Difference(Kind.PATH_VARIABLE, name, moved))
            else:
                found.append(Difference(Kind.VARIABLE, name, value))
        elif name in used and is_plain(name, value):
            found.append(Difference(Kind.VARIABLE, name, value))
        elif name in used or is_secret(name, value):  # a library may read a secret unasked
            found.append(Difference(Kind.PLACEHOLDER, name, "placeholder"))
    return found + ([Difference(Kind.CI)] if "CI" in used and "CI" not in os.environ else [])


def _is_checked_out(sandbox: Sandbox, commit: str) -> bool:
    """Whether the user's checkout is on this very code."""
    git = sandbox.project.git
    head = git.resolve("HEAD")
    return head is not None and trees.code_key(git, head) == trees.code_key(git, commit)


def _uncommitted(sandbox: Sandbox) -> list[Difference]:
    git = sandbox.project.git
    status = ("status", "-z", "--porcelain", "--no-renames", "-uall", "--ignore-submodules")
    entries = git.attempt(*status).output.split("\0")
    paths = [it[3:] for it in entries if it and FOLDER not in it[3:].split("/")]
    return [Difference(Kind.FILE, path) for path in paths if len(paths) <= MOST_FILES]
