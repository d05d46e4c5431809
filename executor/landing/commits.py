"""Read commits and their messages."""

from storage.git import Git
from storage.ledger.landings.commits import Commit, commits

__all__ = ["Commit", "commits", "message_of"]


def message_of(git: Git, commit: str) -> str:
    return commits(git, "-1", commit)[0].message
