"""Check that git filters such as Git LFS can run, and support sandboxes without LFS content."""

import re
import shlex
import shutil
from collections.abc import Collection

from executor.errors import UsageError
from executor.process.helpers import ask
from executor.project.repository import Repository
from executor.sandbox import git_crypt
from storage.git import Git

LFS = "lfs"
_NO_LFS_FILTER = {"process": "", "smudge": "", "clean": "", "required": "false"}


def require_filters(git: Git, *, except_for: Collection[str] = ()) -> None:
    """Raise if a required filter's program is missing, since every checkout would fail half-way."""
    listing = git.attempt("config", "-z", "--type=bool", "--get-regexp", r"^filter\..*\.required$")
    settings = dict(entry.split("\n") for entry in listing.output.split("\0") if entry)
    for key, required in settings.items():
        name = key.removeprefix("filter.").removesuffix(".required")
        if required != "true" or name in except_for:
            continue
        if (program := _missing_program(git, name)) and _is_used(git, name):
            or_skip = " For sandboxes without LFS content, set `lfs = false` under [sandbox]."
            raise UsageError(
                f"This repository's files need the git filter {name!r}, and its program, "
                f"{program}, was not found. Install it, and put it on PATH."
                + (or_skip if name == LFS else "")
            )


def filter_warnings(project: Repository) -> list[str]:
    locked = "git-crypt is locked, so sandboxes hold its files encrypted. Run `git-crypt unlock`."
    return _lfs_warnings(project) + ([locked] if git_crypt.is_locked(project.git) else [])


def _lfs_warnings(project: Repository) -> list[str]:
    git = project.git
    if not _is_used(git, LFS):
        return []
    if not project.settings.sandbox.lfs:
        return ["Sandboxes hold pointers in place of Git LFS content, since `lfs = false`."]
    if not _commands(git, LFS):
        return ["Git LFS is not set up, so sandboxes hold its pointers. Run `git lfs install`."]
    return []


def filter_variables(project: Repository) -> dict[str, str]:
    """Return the variables that git needs to check files out in a sandbox."""
    if project.settings.sandbox.lfs:
        return {}
    if shutil.which("git-lfs"):  # what an agent adds can still be stored in LFS
        return {"GIT_LFS_SKIP_SMUDGE": "1"}
    variables = {"GIT_CONFIG_COUNT": str(len(_NO_LFS_FILTER))}
    for number, (key, value) in enumerate(_NO_LFS_FILTER.items()):
        variables[f"GIT_CONFIG_KEY_{number}"] = f"filter.{LFS}.{key}"
        variables[f"GIT_CONFIG_VALUE_{number}"] = value
    return variables


def _commands(git: Git, name: str) -> list[str]:
    if process := git.setting(f"filter.{name}.process"):
        return [process]
    return list(filter(None, (git.setting(f"filter.{name}.{way}") for way in ("smudge", "clean"))))


def _missing_program(git: Git, name: str) -> str | None:
    for command in _commands(git, name):
        # Only a plain first word, or a quoted one, is sure to name a program.
        if first := re.match(r"""\s*([\w./+-]+|"[^"$`\\]+"|'[^']+')(\s|$)""", command):
            [program] = shlex.split(first[1])
            lookup = ["/bin/sh", "-c", 'command -v -- "$0"', program]
            if ask(lookup, cwd=git.folder).returncode:
                return program
    return None


def _is_used(git: Git, name: str) -> bool:
    value = re.sub(r"[^\w-]", r"\\\g<0>", name)
    return bool(git.entries("ls-files", "--", f":(attr:filter={value})"))
