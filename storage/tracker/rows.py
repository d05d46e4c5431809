"""How an issue is laid out in the tables. Every write to them goes through here."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from storage.database import Connection, Row
from storage.model import PLUMBING_TYPES, Issue, Json, title_key

ISSUE_COLUMNS = (
    *("id", "status", "priority", "issue_type", "assignee"),
    *("created_at", "updated_at", "closed_at", "defer_until", "is_work", "title_key"),
    *("place", "unexported", "line", "synced_line"),
)


class Stored(NamedTuple):
    """An issue, its line, and how that stands to the file."""

    issue: Issue
    line: str
    unexported: bool
    synced_line: str | None = None
    place: int | None = None


def insert(db: Connection, batch: Sequence[Stored]) -> None:
    issues = [stored.issue for stored in batch]
    labels = {(issue.id, label) for issue in issues for label in issue.labels}
    edges = {
        (issue.id, edge["depends_on_id"], edge["type"]): _any_child_frees(edge)
        for issue in issues
        for edge in issue.dependencies
    }
    db.insert("issues", ISSUE_COLUMNS, map(_issue_row, batch))
    db.insert("labels", ("issue_id", "label"), labels)
    db.insert(
        "dependencies",
        ("issue_id", "depends_on_id", "type", "any_child"),
        ((*edge, any_child) for edge, any_child in edges.items()),
    )


def replace(db: Connection, batch: Sequence[Stored]) -> None:
    ids = [stored.issue.id for stored in batch]
    old = db.rows("DELETE FROM issues WHERE id IN :ids RETURNING id, place, line", ids=ids)
    db.run("DELETE FROM labels WHERE issue_id IN :ids", ids=ids)
    db.run("DELETE FROM dependencies WHERE issue_id IN :ids", ids=ids)
    places = {issue_id: place for issue_id, place, _ in old}
    insert(db, [stored._replace(place=places[stored.issue.id]) for stored in batch])
    mark_seen(db, (line for _, _, line in old))


def mark_seen(db: Connection, lines: Iterable[str]) -> None:
    new = set(lines)
    db.insert("seen_lines", ["digest"], [(_digest(line),) for line in new - seen_before(db, new)])


def seen_before(db: Connection, lines: Iterable[str]) -> set[str]:
    by_digest = {_digest(line): line for line in lines}
    seen = db.column("SELECT digest FROM seen_lines WHERE digest IN :all", all=list(by_digest))
    return {by_digest[digest] for digest in seen}


def _digest(line: str) -> str:
    return hashlib.blake2b(line.encode(), digest_size=12).hexdigest()


def _issue_row(stored: Stored) -> Row:
    issue = stored.issue
    flagged = any(map(issue.fields.get, ("pinned", "ephemeral", "wisp")))
    return (
        *(issue.id, issue.status, issue.priority, issue.type, issue.assignee),
        *(issue.created_at, issue.updated_at, issue.time("closed_at"), issue.time("defer_until")),
        not flagged and issue.type not in PLUMBING_TYPES,
        title_key(issue.title),
        *(stored.place, stored.unexported, stored.line, stored.synced_line),
    )


def _any_child_frees(edge: Json) -> bool:
    if edge["type"] != "waits-for":
        return False
    try:
        metadata = json.loads(str(edge.get("metadata")))
    except ValueError:  # Beads takes metadata that it cannot read as the default gate
        return False
    return isinstance(metadata, dict) and metadata.get("gate") == "any-children"
