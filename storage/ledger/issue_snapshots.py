"""Snapshots of an issue as a run claimed it, by which later changes are detected.

Each is stored with the claim, and so serves recovery, an approval and a merge days later as well.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from storage.database import Connection
from storage.ledger import holds
from storage.model import EPIC, TEXT_FIELDS, Issue, Json, fold
from storage.tracker import metadata
from storage.tracker.hold_labels import AUTO_CLAIM


class IssueSnapshot(NamedTuple):
    state: list[str]  # its status, assignee and close reason
    digests: dict[str, str]  # of its text fields
    obstacles: list[str]
    comments: list[str]  # their digests
    was_named: bool  # it was taken in spite of a `no-auto-claim`
    chosen_by: Sequence[str] = ()  # the executor took only issues with one of these labels


def take(db: Connection, issue: Issue) -> IssueSnapshot:
    found = holds.on(db, issue.id)
    is_untriaged = any(hold.kind is holds.Kind.UNTRIAGED for hold in found)
    return IssueSnapshot(
        state=state_of(issue),
        digests={field: _digest(issue.text(field)) for field in TEXT_FIELDS},
        obstacles=[hold.reason for hold in found] + ["an epic"] * (issue.type == EPIC),
        comments=[_digest(str(comment.get("text"))) for comment in issue.comments],
        was_named=is_untriaged or AUTO_CLAIM in issue.labels,
    )


def record(db: Connection, run_id: str, brief: IssueSnapshot) -> None:
    metadata.put(db, f"brief {run_id}", json.dumps(brief._asdict()))


def of(db: Connection, run_id: str) -> IssueSnapshot | None:
    """Return the run's snapshot, or None if an earlier version began the run."""
    stored = metadata.get(db, f"brief {run_id}")
    return IssueSnapshot(**json.loads(stored)) if stored else None


def accept_obstacles(db: Connection, run_id: str, issue: Issue) -> None:
    """Count the issue's present obstacles as known: the run has filed them itself."""
    if snapshot := of(db, run_id):
        record(db, run_id, snapshot._replace(obstacles=take(db, issue).obstacles))


def changes_since(db: Connection, run_id: str, issue: Issue) -> str | None:
    """Describe the edits and new obstacles since the run's snapshot, if there are any."""
    if not (then := of(db, run_id)):
        return None
    now = take(db, issue)
    edited = [field for field in TEXT_FIELDS if now.digests[field] != then.digests[field]]
    changes = [f"its {field.replace('_', ' ')} changed" for field in edited]
    changes += [f"it is now {it}" for it in now.obstacles if it not in then.obstacles]
    return "; ".join(changes) or None


def has_lost_its_label(db: Connection, run_id: str, issue: Issue) -> bool:
    then = of(db, run_id)
    chosen_by = set(map(fold, then.chosen_by)) if then else set()
    return bool(chosen_by) and chosen_by.isdisjoint(map(fold, issue.labels))


def comments_since(db: Connection, run_id: str, issue: Issue) -> list[Json]:
    if not (then := of(db, run_id)):
        return []
    return [it for it in issue.comments if _digest(str(it.get("text"))) not in then.comments]


def state_of(issue: Issue) -> list[str]:
    return [issue.status, issue.assignee, _digest(issue.text("close_reason"))]


def _digest(text: str) -> str:
    return hashlib.blake2b(ascii(text.strip()).encode(), digest_size=8).hexdigest()
