"""Three-way merge of one issue, field by field. The result is the same from either side."""

import hashlib
import json
from collections.abc import Callable, Hashable
from typing import Any

from storage.codec import encode
from storage.model import STATUS_FIELDS, Issue, Json

AUTHOR = "bd merge"
# Derived by other programs, so a disagreement about one loses nothing.
DERIVED = ("content_hash", "dependency_count", "dependent_count", "comment_count", "updated_at")
SETS = ("labels", "dependencies", "comments")


def merge_issue(base: Issue | None, ours: Issue, theirs: Issue) -> Issue:
    """A change on one side is taken. In a true conflict the later side wins, and a comment
    keeps the value that lost."""
    loser, winner = sorted((ours, theirs), key=lambda side: (side.updated_at, encode(side)))
    old = base or Issue({})
    names = dict.fromkeys([*winner.fields, *loser.fields])
    groups = [(name,) for name in names if name not in (*STATUS_FIELDS, *SETS)]
    fields: Json = {}
    notes = []
    for group in (*groups, STATUS_FIELDS):
        was, lost, won = (_part(side, group) for side in (old, loser, winner))
        fields |= lost if won == was else won
        if lost and was not in (lost, won) and lost != won and group[0] not in DERIVED:
            notes.append(_note_of_loss(loser, lost))
    return Issue(fields).changed(
        updated_at=winner.text("updated_at"),
        labels=sorted(_merge_set(old.labels, winner.labels, loser.labels, key=str)),
        dependencies=_merge_set(
            old.dependencies, winner.dependencies, loser.dependencies, key=_edge_key
        ),
        comments=all_comments(winner.comments, loser.comments, notes),
    )


def all_comments(*lists: list[Json]) -> list[Json]:
    """Comments are only ever added. Their ids prove nothing: each database counted its own."""
    keys = ("created_at", "author", "text")
    found = {
        tuple(str(comment.get(key)) for key in keys): comment
        for comments in reversed(lists)
        for comment in comments
    }
    return lists[0] if len(found) <= len(lists[0]) else [found[key] for key in sorted(found)]


def _part(issue: Issue, names: tuple[str, ...]) -> Json:
    return {name: issue.fields[name] for name in names if name in issue.fields}


def _merge_set(
    base: list[Any], first: list[Any], second: list[Any], key: Callable[[Any], Hashable]
) -> list[Any]:
    removed = set(map(key, base)) - (set(map(key, first)) & set(map(key, second)))
    members: dict[Hashable, Any] = {}
    for member in (*first, *second):
        members.setdefault(key(member), member)
    return [member for name, member in members.items() if name not in removed]


def _edge_key(edge: Json) -> Hashable:
    return edge["depends_on_id"], edge["type"]


def _note_of_loss(loser: Issue, lost: Json) -> Json:
    values = "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value)}"
        for name, value in lost.items()
    )
    text = f"Both sides of a merge changed this. The earlier change was:\n{values}"
    moment = loser.text("updated_at")
    digest = hashlib.blake2b(f"{loser.id}{moment}{text}".encode(), digest_size=16).hexdigest()
    return {
        "id": digest,
        "issue_id": loser.id,
        "author": AUTHOR,
        "text": text,
        "created_at": moment,
    }
