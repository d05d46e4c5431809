"""Edit, close and reopen an issue that a person is looking at, with the checks of `bd`."""

from executor.errors import ExecutorError
from storage.database import Connection
from storage.model import TEXT_FIELDS, Issue, Json
from storage.tracker import changes, lookup, updates, write_warnings


def edit(db: Connection, issue_id: str, fields: Json, seen: Json) -> list[str]:
    """Set the fields, and return the warnings of `bd update`.

    That text was replaced is not among them: its author was looking at it.
    """
    issue = _as_seen(db, issue_id, seen)
    edited = changes.edit(db, issue, **fields)
    with_new_text = Issue(issue.fields | {name: edited.text(name) for name in TEXT_FIELDS})
    return write_warnings.about(db, [with_new_text], [edited])


def close(db: Connection, issue_id: str, reason: str, seen: Json) -> list[str]:
    """Close the issue, and return the warnings of `bd close`."""
    before = [_as_seen(db, issue_id, seen)]
    why = reason.strip() or updates.DEFAULT_CLOSE_REASON
    return write_warnings.about(db, before, updates.close(db, before, why, force=False))


def reopen(db: Connection, issue_id: str, reason: str, seen: Json, *, actor: str) -> None:
    updates.reopen(db, [_as_seen(db, issue_id, seen)], reason, actor=actor)


def _as_seen(db: Connection, issue_id: str, seen: Json) -> Issue:
    """Return the issue, unless one of these fields no longer has the value that was seen."""
    issue = lookup.get(db, issue_id)
    for name, value in seen.items():
        if _unless_empty(issue.fields.get(name)) != _unless_empty(value):
            raise ExecutorError(
                f"Someone has changed the {name.replace('_', ' ')} of {issue.id} meanwhile, "
                "so nothing was saved. Look at it again."
            )
    return issue


def _unless_empty(value: object) -> object:
    return None if value in ("", []) else value
