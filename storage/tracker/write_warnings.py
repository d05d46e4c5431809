"""Warnings about a write that went through, but may not do what its author expects."""

from collections.abc import Iterator, Sequence

from storage import times
from storage.database import Connection
from storage.model import BLOCKED, CLOSED, DEFERRED, IN_PROGRESS, OPEN, PINNED, TEXT_FIELDS, Issue
from storage.tracker import hold_labels, link_types, lookup, queries, readiness
from storage.tracker.filing import EXTERNAL
from storage.tracker.queries import Filter
from storage.tracker.updates import DEFAULT_CLOSE_REASON

_STOP_THEM = "Close them too, or `bd defer` it instead."
_MARKED_BLOCKED = f"""i.status = '{BLOCKED}' AND i.id IN (
    SELECT issue_id FROM dependencies WHERE depends_on_id = :id AND type = 'blocks')
    AND NOT EXISTS (
        SELECT 1 FROM labels WHERE issue_id = i.id AND label = '{hold_labels.NEEDS_HUMAN}')"""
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
            *_ineffective_date(old, new),
            *(_side_effects(db, new) if new.status != old.status else ()),
        ]
    return warnings


def about_missing_labels(issues: Sequence[Issue], removed: Sequence[str]) -> list[str]:
    return [
        f"{issue.id} has no label {label!r}. See `bd label list {issue.id}`."
        for issue in issues
        for label in removed
        if label not in issue.labels
    ]


def seems_freed(before: Issue, after: Issue) -> bool:
    """Whether the change took away something that held the issue back."""
    return bool(
        after.status == OPEN != before.status
        or (before.text("defer_until") and not after.text("defer_until") and after.status == OPEN)
        or any(map(hold_labels.meaning_of, set(before.labels) - set(after.labels)))
        or any(set(before.depends_on(it)) - set(after.depends_on(it)) for it in link_types.ORDERING)
    )


def _side_effects(db: Connection, issue: Issue) -> Iterator[str]:
    """Yield what the issue's new status does not do to it, or to the issues around it."""
    if issue.status == IN_PROGRESS:
        for _, blockers in readiness.blocked(db, Filter(ids=[issue.id])):
            yield f"{issue.id} is in progress, but still waits for {', '.join(blockers)}."
    elif issue.status == CLOSED:
        if _has_open_child(db, issue.id):
            yield f"{issue.id}: closing it does not stop its open children. {_STOP_THEM}"
        for waiter in lookup.select(db, _MARKED_BLOCKED, id=issue.id):
            if not readiness.blocked(db, Filter(ids=[waiter.id])):
                cure = f"Use `bd update {waiter.id} --status open`."
                yield f"{waiter.id} has no blocker left, but its status is still blocked. {cure}"
    elif (
        issue.status == DEFERRED and not issue.text("defer_until") and _has_open_child(db, issue.id)
    ):
        yield f"{issue.id}: vc skips its children, but `bd ready` lists them. Defer them too."


def _ineffective_date(before: Issue, after: Issue) -> Iterator[str]:
    until = after.time("defer_until")
    if until and until != before.time("defer_until") and until <= times.now():
        yield f"{after.id} is not held back: {times.format_local(until)} has passed. Try +1d."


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
    if kind in link_types.BLOCKING and target and target.status in (PINNED, CLOSED):
        return f"a {target.status} issue holds nothing up"
    return None


def _has_open_child(db: Connection, issue_id: str) -> bool:
    return bool(queries.count(db, Filter(ids=[issue_id]), where=readiness.has_child("i")))
