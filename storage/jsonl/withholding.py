"""Write the issue file without some issues' latest status, so that it can be committed so.

To the tracker this is like a discarded file: it keeps every edit, and the next write restores them.
"""

from collections.abc import Collection
from typing import NamedTuple

from storage.codec import decode, encode
from storage.jsonl.export import alike_in_every_clone
from storage.jsonl.reading import lines_by_id, numbered_lines, readable_issues
from storage.model import CLOSED, IN_PROGRESS, OPEN, PARENT_CHILD, Issue


class Withheld(NamedTuple):
    content: bytes
    lines: dict[str, str]  # by id, those that stand in for the tracker's


def withhold(content: bytes, committed: bytes, ids: Collection[str]) -> Withheld:
    """Take back the uncommitted close or claim of these issues, and the close of their parents."""
    changed = changed_issues(content, committed)
    unfinished = {key: it for key, it in changed.items() if it.status in (CLOSED, IN_PROGRESS)}
    pending, withheld = [key for key in ids if key in unfinished], {}
    while pending:
        issue = unfinished[pending.pop()]
        withheld[issue.id] = issue
        parents = set(issue.depends_on(PARENT_CHILD)) & unfinished.keys() - withheld.keys()
        pending += [key for key in parents if unfinished[key].status == CLOSED]
    before = lines_by_id(committed.split(b"\n"), withheld)
    lines = {key: before.get(key) or _as_filed(issue) for key, issue in withheld.items()}
    rows = [(key, line, None) for key, line in sorted(lines.items())]
    return Withheld(alike_in_every_clone(content, rows), lines)


def changed_issues(content: bytes, committed: bytes) -> dict[str, Issue]:
    """Return the issues whose lines the committed file does not have."""
    old = {line for _, line in numbered_lines(committed, "the committed issue file")}
    new = (line for _, line in numbered_lines(content, "the issue file") if line not in old)
    return {issue.id: issue for issue, _ in readable_issues(new)}


def newly_closed(content: bytes, committed: bytes) -> list[Issue]:
    closed = {
        key: it for key, it in changed_issues(content, committed).items() if it.status == CLOSED
    }
    were_closed = closed_in(committed, closed)
    return [issue for key, issue in closed.items() if key not in were_closed]


def closed_in(content: bytes, ids: Collection[str]) -> list[str]:
    lines = lines_by_id(content.split(b"\n"), ids)
    return sorted(key for key, line in lines.items() if decode(line).status == CLOSED)


def _as_filed(issue: Issue) -> str:
    """Return a line for an issue that was never committed: open, and older than every edit."""
    undone = dict.fromkeys(("assignee", "started_at", "closed_at", "close_reason"))
    return encode(issue.changed(status=OPEN, updated_at=issue.fields["created_at"], **undone))
