"""Taking a file into the database. This never deletes, and never goes back in time."""

from typing import NamedTuple

from storage.codec import decode, encode
from storage.database import Connection
from storage.jsonl.merge import all_comments, merge_issue
from storage.jsonl.reading import numbered_lines, read_line
from storage.model import Issue
from storage.tracker import rows
from storage.tracker.rows import Stored


class Intake(NamedTuple):
    """How many of the file's issues met each end."""

    created: int
    updated: int
    unchanged: int
    outdated: int


class _Known(NamedTuple):
    line: str
    unexported: bool
    synced_line: str | None


class _Incoming(NamedTuple):
    number: int
    line: str
    issue: Issue | None  # None if the database has this very line, which is then not parsed


def take_in(db: Connection, content: bytes, name: str, *, own: bool, force: bool = False) -> Intake:
    """Take in our `own` file, or another. With `force`, its lines win whatever their age."""
    known = {
        issue_id: _Known(*state)
        for issue_id, *state in db.stream("SELECT id, line, unexported, synced_line FROM issues")
    }
    incoming = _read(content, name, {state.line: issue_id for issue_id, state in known.items()})
    new = [
        Stored(issue, line, not own, None if own else line, place=number)
        for number, line, issue in incoming.values()
        if issue and issue.id not in known
    ]
    differing = {line: issue for _, line, issue in incoming.values() if issue and issue.id in known}
    old_news = set() if force else rows.seen_before(db, differing)
    settled = [
        Stored(theirs, line, not own, None if own else line)
        if force
        else _reconcile(known[theirs.id], theirs, line, own=own)
        for line, theirs in differing.items()
        if line not in old_news
    ]
    rows.insert(db, new)
    rows.replace(db, settled)
    rows.mark_seen(db, differing)
    unchanged = {issue_id for issue_id, entry in incoming.items() if entry.issue is None}
    if own:
        behind = known.keys() - unchanged - {stored.issue.id for stored in settled}
        _mark_exported(db, [issue_id for issue_id in unchanged if known[issue_id].unexported])
        _mark_unexported(db, list(behind))
    updated = sum(stored.line != known[stored.issue.id].line for stored in settled)
    return Intake(len(new), updated, len(unchanged), len(differing) - updated)


def _read(content: bytes, name: str, known_lines: dict[str, str]) -> dict[str, _Incoming]:
    """The file's issues by id. Of a repeated id, the last line counts."""
    incoming = {}
    for number, line in numbered_lines(content, name):
        if line in known_lines:
            incoming[known_lines[line]] = _Incoming(number, line, None)
        elif issue := read_line(line, name, number):
            incoming[issue.id] = _Incoming(number, line, issue)
    return incoming


def _reconcile(known: _Known, theirs: Issue, their_line: str, *, own: bool) -> Stored:
    ours = decode(known.line)
    base_line = known.synced_line if known.unexported else known.line
    base = decode(base_line) if base_line else None
    if base and theirs.updated_at < base.updated_at:
        merged = ours.changed(comments=all_comments(ours.comments, theirs.comments))
    else:
        merged, base_line = merge_issue(base, ours, theirs), their_line
    if encode(merged) == encode(theirs.changed(labels=sorted(theirs.labels))):
        return Stored(theirs, their_line, not own, None if own else their_line)
    line = known.line if merged == ours else encode(merged)
    return Stored(merged, line, unexported=True, synced_line=base_line)


def _mark_exported(db: Connection, ids: list[str]) -> None:
    db.run("UPDATE issues SET unexported = FALSE, synced_line = NULL WHERE id IN :ids", ids=ids)


def _mark_unexported(db: Connection, ids: list[str]) -> None:
    db.run(
        """UPDATE issues SET unexported = TRUE, synced_line = line
           WHERE id IN :ids AND NOT unexported""",
        ids=ids,
    )
