"""Warnings about a write that went through, but may not do what its author expects."""

from collections.abc import Iterator, Sequence

from storage.database import Connection
from storage.model import CLOSED, PINNED, TEXT_FIELDS, Issue
from storage.tracker import hold_labels, link_types, lookup, queries, readiness
from storage.tracker.filing import EXTERNAL
from storage.tracker.queries import Filter
from storage.tracker.updates import DEFAULT_CLOSE_REASON

_STOP_THEM = "Close them too, or `bd defer` it instead."
_HINTS = {"notes": " Use --append-notes to add to them instead."}


def about(db: Connection, before: Sequence[Issue], after: Sequence[Issue]) -> list[str]:
    """Return the warnings for a write. An issue that is not in `before` is new."""
    known, warnings = {issue.id: issue for issue in before}, []
    for new in after:
        old = known.get(new.id, Issue({}))
        warnings += [
            *_lost_text(old, new),
            *_ineffective_labels(old, new),
            *_ineffective_links(db, old, new),
        ]
        if new.status == CLOSED and old.status != CLOSED and _has_open_child(db, new.id):
            warnings.append(f"{new.id}: closing it does not stop its open children. {_STOP_THEM}")
    return warnings


def _lost_text(before: Issue, after: Issue) -> Iterator[str]:
    """Warn of overwritten text, quoting it whole: until a commit there is no other copy."""
    for field in (*TEXT_FIELDS, "close_reason"):
        old, new = before.text(field).strip(), after.text(field)
        if old not in new and (field, old) != ("close_reason", DEFAULT_CLOSE_REASON):
            verb, name = "replaced" if new else "cleared", field.replace("_", " ")
            yield f"{after.id}: {verb} the {name}.{_HINTS.get(field, '')} The old text:\n{old}"


def _ineffective_labels(before: Issue, after: Issue) -> Iterator[str]:
    for label in sorted(set(after.labels) - set(before.labels)):
        if meant := hold_labels.mistaken_for(label):
            yield f"{after.id}: the label {label!r} does not hold it back from vc. {meant!r} does."


def _ineffective_links(db: Connection, before: Issue, after: Issue) -> Iterator[str]:
    for edge in after.dependencies:
        target = edge["depends_on_id"]
        if edge not in before.dependencies and (why := _why_ineffective(db, target, edge["type"])):
            yield f"{after.id} does not wait for {target}: {why}."


def _why_ineffective(db: Connection, target_id: str, kind: str) -> str | None:
    if kind in link_types.INFORMATIVE:
        return None
    if kind not in link_types.ORDERING:
        return f"a link of the type {kind!r} holds nothing up. Use the type `blocks` for that"
    if target_id.startswith(EXTERNAL):
        return "a link to another project holds nothing up. Use `bd defer` until that is done"
    if kind == link_types.WAITS_FOR:
        is_parent = _has_open_child(db, target_id)
        return None if is_parent else "`waits-for` waits for open children, and it has none"
    target = lookup.find(db, target_id)
    if kind in link_types.BLOCKING and target and target.status == PINNED:
        return "a pinned issue holds nothing up"
    return None


def _has_open_child(db: Connection, issue_id: str) -> bool:
    return bool(queries.count(db, Filter(ids=[issue_id]), where=readiness.has_child("i")))
