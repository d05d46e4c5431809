"""Read commits, and the runs and issues that their trailers name."""

import re
from typing import NamedTuple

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
