"""Merge a duplicate into the issue that it repeats."""

from storage.database import Connection
from storage.errors import InvalidInput
from storage.model import BLOCKS, CLOSED, DUPLICATES, PARENT_CHILD, TEXT_FIELDS, Issue
from storage.tracker import changes, dependencies, lookup


def merge_into(db: Connection, duplicate: Issue, original: Issue, *, actor: str) -> Issue:
    """Close the duplicate, copy its text to a comment, and move its dependents to the original."""
    if duplicate.id == original.id or duplicate.id in original.depends_on(DUPLICATES):
        raise InvalidInput(
            f"{original.id} is {duplicate.id}, or its duplicate. Name another issue."
        )
    if original.id in duplicate.depends_on(DUPLICATES):
        return duplicate
    copy_text(db, duplicate, original, actor)
    for kind in (BLOCKS, PARENT_CHILD):
        for waiter in dependencies.dependents(db, duplicate.id, kind):
            relieved = dependencies.remove(db, waiter, duplicate.id)
            if waiter.id != original.id and waiter.status != CLOSED:
                link(db, relieved, original.id, kind, actor)
    duplicate = link(db, lookup.get(db, duplicate.id), original.id, DUPLICATES, actor)
    return changes.move(db, duplicate, CLOSED, why=f"Duplicate of {original.id}")


def copy_text(db: Connection, duplicate: Issue, original: Issue, actor: str) -> Issue:
    wording = "\n\n".join(filter(None, map(duplicate.text, TEXT_FIELDS)))
    return changes.comment(db, original, f"Merged from {duplicate.id}: {wording}", author=actor)


def link(db: Connection, issue: Issue, target_id: str, kind: str, actor: str) -> Issue:
    """Add a link, replacing the pair's existing one. Only `duplicates` replaces a parent link."""
    existing = dependencies.edge_type(issue, target_id)
    if existing == PARENT_CHILD and kind != DUPLICATES:
        return issue
    if existing and existing != kind:
        issue = dependencies.remove(db, issue, target_id)
    return dependencies.add(db, issue, target_id, kind, actor=actor)
