"""Read commits and their trailers, and merge them with no checkout."""

import re
from typing import NamedTuple

from storage.errors import GitError
from storage.git import Git

ISSUE, RUN = "Vc-Issue: ", "Vc-Run: "
# The identity of commits that never land, so that they need none of the user's.
NOBODY = {
    f"GIT_{role}_{part}": "vc" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}


class Commit(NamedTuple):
    id: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def run_id(self) -> str | None:
        """The run that landed it, or None for a commit that a person put on the target."""
        return next(reversed(runs_named(self.message)), None)

    @property
    def issue_id(self) -> str | None:
        return next(reversed(issues_named(self.message)), None)


def commits(git: Git, *selection: str) -> list[Commit]:
    entries = git.entries("log", "--reverse", "--no-show-signature", "--format=%H %B", *selection)
    return [Commit(*entry.split(" ", 1)) for entry in entries]


def runs_named(message: str) -> list[str]:
    """Return the runs named anywhere in the message: a squash quotes and indents the trailers."""
    return re.findall(rf"\b{RUN}([\w-]+)", message)


def issues_named(message: str) -> list[str]:
    return re.findall(rf"\b{ISSUE}(.+)", message)


def runs_in(history: list[Commit]) -> set[str]:
    return {run_id for commit in history for run_id in runs_named(commit.message)}


def merge_change(git: Git, change: str, onto: str, since: str) -> tuple[str, list[str]]:
    """Merge into `onto` what `change` did since an ancestor. Return the tree and its conflicts."""
    # Before 2.40, merge-tree cannot be told the merge base. A stand-in with that parent fixes it.
    stand_in = git.with_env(**NOBODY)("commit-tree", "-p", since, f"{onto}^{{tree}}")
    options = ("--write-tree", "--name-only", "--no-messages", "-z")
    result = git.attempt("merge-tree", *options, stand_in, change)
    if result.status > 1 or not result.output:
        raise GitError(f"`git merge-tree` failed: {result.error}")
    tree, *conflicts = filter(None, result.output.split("\0"))
    return tree, conflicts or ["(a renamed folder)"] * result.status
