"""Commits as we read them: an id, and a message that may name a run."""

import re
from typing import NamedTuple

from storage.git import Git

ISSUE, RUN = "Vc-Issue: ", "Vc-Run: "


class Commit(NamedTuple):
    id: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def run_id(self) -> str | None:
        """None for a commit that a person put on the target."""
        return next(reversed(runs_named(self.message)), None)

    @property
    def issue_id(self) -> str | None:
        return next(reversed(issues_named(self.message)), None)


def commits(git: Git, *selection: str) -> list[Commit]:
    entries = git.entries("log", "--reverse", "--no-show-signature", "--format=%H %B", *selection)
    return [Commit(*entry.split(" ", 1)) for entry in entries]


def runs_named(message: str) -> list[str]:
    """Anywhere in the message, because a squash merge quotes and indents the original ones."""
    return re.findall(rf"\b{RUN}([\w-]+)", message)


def issues_named(message: str) -> list[str]:
    return re.findall(rf"\b{ISSUE}(.+)", message)


def runs_in(history: list[Commit]) -> set[str]:
    return {run_id for commit in history for run_id in runs_named(commit.message)}
