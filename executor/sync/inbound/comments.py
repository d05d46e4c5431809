"""Keep a mirror's copies of the forge's comments as the forge has them."""

from collections.abc import Sequence

from executor.forge.model import Comment
from executor.forge.text import visible
from storage import times
from storage.database import Connection
from storage.model import Issue, Json
from storage.tracker import changes

COPIED = "forge-"  # starts the id of each copy


def copy(db: Connection, issue: Issue, comments: Sequence[Comment]) -> tuple[Issue, list[Comment]]:
    """Add, rewrite and remove copies. Return the issue, and the comments that are new to it."""
    copies = {it["id"]: it for it in (_copy_of(issue, each) for each in comments) if it["text"]}
    new = dict(copies)
    kept = [
        new.pop(it["id"]) if _is_copy(it) else it
        for it in issue.comments
        if not _is_copy(it) or it["id"] in new
    ]
    issue = changes.edit(db, issue, comments=[*kept, *new.values()])
    return issue, [it for it in comments if f"{COPIED}{it.id}" in new]


def _is_copy(comment: Json) -> bool:
    return str(comment.get("id")).startswith(COPIED)


def _copy_of(issue: Issue, comment: Comment) -> Json:
    return {
        "id": f"{COPIED}{comment.id}",
        "issue_id": issue.id,
        "author": comment.author,
        "text": visible(comment.body),
        "created_at": times.format_utc(comment.created_at),
    }
