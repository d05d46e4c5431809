"""Create and change issues. `move` is the only function that changes a status."""

import os
from collections.abc import Iterable

from storage import model, times
from storage.codec import decode, encode
from storage.database import Connection
from storage.errors import InvalidInput, LostRace
from storage.light_typing import Any
from storage.model import CLOSED, IN_PROGRESS, OPEN, STATUS_FIELDS, TOMBSTONE, Issue, Json
from storage.tracker import ids, rows, vocabulary
from storage.tracker.rows import Stored


def create(
    db: Connection, title: str, *, actor: str, issue_id: str | None = None, **fields: Any
) -> Issue:
    if issue_id:
        require_free(db, issue_id)
    now = times.format_utc(times.now())
    blank = {"id": issue_id or ids.new_id(db), "status": OPEN, "created_at": now}
    fields = {"title": title, "priority": model.DEFAULT_PRIORITY, "issue_type": "task"} | fields
    line = encode(Issue(blank).changed(**_validated(db, fields), created_by=actor, updated_at=now))
    issue = decode(line)
    rows.insert(db, [Stored(issue, line, unexported=True)])
    return issue


def require_free(db: Connection, issue_id: str) -> None:
    if ids.is_taken(db, issue_id):
        raise InvalidInput(f"{issue_id} already exists. Choose another id, or use `bd update`.")


def edit(db: Connection, issue: Issue, **fields: Any) -> Issue:
    """Set fields other than the status. None or an empty value clears one."""
    return _save(db, issue, issue.changed(**_validated(db, fields)))


def move(
    db: Connection,
    issue: Issue,
    status: str,
    *,
    why: str = "",
    actor: str = "",
    session: str | None = None,
    backdated: bool = False,
    **fields: Any,
) -> Issue:
    """Give the issue a status, together with the fields that go with it and any others given.

    A `backdated` change counts as made just after the issue's last one, and not by this process.
    """
    if status != TOMBSTONE:
        status = vocabulary.STATUS.check(db, status)
    now = times.format_utc(times.now())
    state: Json = dict.fromkeys(STATUS_FIELDS) | {"status": status}
    if status == CLOSED:
        state |= {"closed_at": issue.text("closed_at") or now, "close_reason": why}
        state["closed_by_session"] = session
    elif status == TOMBSTONE:
        state |= {"deleted_at": now, "deleted_by": actor, "delete_reason": why}
        state |= {"original_type": issue.type}
    elif why:
        state["comments"] = [*issue.comments, _comment(issue, why, actor)]
    if status == model.DEFERRED:  # a date left from earlier would end this deferral
        fields.setdefault("defer_until", None)
    return _save(db, issue, issue.changed(**_validated(db, fields), **state), backdated=backdated)


def claim(db: Connection, issue: Issue, assignee: str) -> Issue:
    if issue.status != OPEN:
        holder = f", already claimed by {issue.assignee}" if issue.assignee else ""
        raise LostRace(f"{issue.id} is {issue.status}{holder}. See `bd ready` for other work.")
    return move(db, issue, IN_PROGRESS, assignee=assignee)


def comment(db: Connection, issue: Issue, text: str, *, author: str) -> Issue:
    return edit(db, issue, comments=[*issue.comments, _comment(issue, text, author)])


def relabel(
    db: Connection, issue: Issue, *, add: Iterable[str] = (), remove: Iterable[str] = ()
) -> Issue:
    return edit(db, issue, labels={*issue.labels, *add} - set(remove))


def _comment(issue: Issue, text: str, author: str) -> Json:
    if not text.strip():
        raise InvalidInput("The comment is empty. Give it some text.")
    return {
        "id": os.urandom(16).hex(),
        "issue_id": issue.id,
        "author": author,
        "text": text,
        "created_at": times.format_utc(times.now()),
    }


def _validated(db: Connection, fields: Json) -> Json:
    assert fields.keys().isdisjoint(STATUS_FIELDS), "only `move` changes a status"
    checked = dict(fields)
    if "title" in fields:
        checked["title"] = title = fields["title"].strip()
        if not 0 < len(title.encode(errors="replace")) <= model.MAX_TITLE_BYTES:
            raise InvalidInput(
                f"A title is required, of at most {model.MAX_TITLE_BYTES} bytes. "
                "Put longer text in the description."
            )
    if "issue_type" in fields:
        checked["issue_type"] = vocabulary.TYPE.check(db, fields["issue_type"])
    if "labels" in fields:
        checked["labels"] = sorted(set(fields["labels"]))
    return checked


def _save(db: Connection, before: Issue, after: Issue, *, backdated: bool = False) -> Issue:
    if after == before:
        return before
    [(updated_at, unexported, old_line, synced_line)] = db.rows(
        "SELECT updated_at, unexported, line, synced_line FROM issues WHERE id = :id", id=before.id
    )
    if decode(old_line) != before:
        raise LostRace(f"{before.id} has changed meanwhile. See `bd show {before.id}`.")
    # Above the old value even if that came from a fast clock, or the change would count as old.
    moment = max(0 if backdated else times.now(), updated_at + 1)
    line = encode(after.changed(updated_at=times.format_utc(moment)))
    base = synced_line if unexported else old_line
    saved = decode(line)
    replace = rows.replace_imported if backdated else rows.replace
    replace(db, [Stored(saved, line, unexported=True, synced_line=base)])
    return saved
