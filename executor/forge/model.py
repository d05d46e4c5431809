"""What a forge holds, in the same shape for every host. Times are microseconds since 1970."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

CheckState = Literal["pending", "passed", "failed"]
Verdict = Literal["approved", "changes_requested", "commented", "dismissed"]


@dataclass(frozen=True)
class Repository:
    default_branch: str
    can_push: bool  # with our token


@dataclass(frozen=True)
class ForgeIssue:
    number: int
    url: str
    title: str
    body: str
    author: str
    labels: Sequence[str]
    is_open: bool
    updated_at: int
    type: str = ""  # where the host has types beside labels
    link_counts: tuple[int, int] = (0, 0)  # of blockers and sub-issues, where the host counts them
    comment_count: int = 0  # on Gitea, the only sign that a comment was deleted


@dataclass(frozen=True)
class Action:
    """Something that a person did to an issue."""

    person: str | None  # None: the host does not say who
    at: int


@dataclass(frozen=True)
class History:
    """Who last gave an issue the label, and each edit of its title or body since then."""

    labelled: Action | None
    edits: Sequence[Action]
    reopened: Action | None = None  # the last time since the label
    is_sole_editor: bool = False  # whoever gave the label, since nobody else is able to edit it


@dataclass(frozen=True)
class Links:
    blocked_by: Sequence[ForgeIssue]  # they may be in other repositories
    sub_issues: Sequence[ForgeIssue]


@dataclass(frozen=True)
class Comment:
    id: int
    author: str
    body: str
    created_at: int
    updated_at: int
    path: str = ""  # of a comment on a diff
    line: int | None = None


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    state: Literal["open", "closed", "merged"]
    author: str
    body: str
    branch: str
    head: str  # the commit
    head_repo: str  # OWNER/NAME
    merge_commit: str | None
    updated_at: int


@dataclass(frozen=True)
class Review:
    id: int
    author: str
    verdict: Verdict
    body: str
    commit: str
    at: int
    comments: Sequence[Comment]


@dataclass(frozen=True)
class Check:
    """The latest result of one job or commit status."""

    id: int
    name: str
    state: CheckState
    summary: str
    url: str
