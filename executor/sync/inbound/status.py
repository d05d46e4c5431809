"""Stop work on a mirror when the forge withdraws it, and hand it back when a maintainer asks."""

from collections.abc import Iterable

from executor import backlog
from executor.backlog import ACTOR
from executor.sync.inbound.trust import Objection
from storage import times
from storage.database import Connection
from storage.ledger import requests, runs
from storage.ledger.forge.mirrors import Hold
from storage.ledger.requests import Ask
from storage.model import BLOCKED, CLOSED, DEFERRED, OPEN, TOMBSTONE, Issue
from storage.tracker import changes

SLACK = 2 * times.SECOND  # a forge counts in whole seconds, on a clock of its own


def is_finished(issue: Issue) -> bool:
    return issue.status in (CLOSED, TOMBSTONE)


def withdraw(db: Connection, issue: Issue, objection: Objection) -> Issue:
    """Close, park or defer the issue, so that nothing more lands for it, and stop its run."""
    for run in runs.of_issue(db, issue.id):
        if run.is_running and not run.is_manual:
            requests.make(db, Ask.STOP, run.id, "The forge")
    if objection.hold is Hold.EDITED:
        return backlog.park(db, issue, objection.why)
    return changes.move(
        db,
        issue,
        CLOSED if objection.hold is Hold.CLOSED else DEFERRED,
        why=objection.why,
        actor=ACTOR,
        labels=backlog.without_parking(issue),
        assignee=None if issue.assignee.startswith(backlog.assignee_of("")) else issue.assignee,
    )


def can_be_handed_back(issue: Issue) -> bool:
    return is_finished(issue) or backlog.is_parked(issue) or issue.status == DEFERRED


def hand_back(db: Connection, issue: Issue) -> Issue:
    """Reopen the issue, or let it wait for its pull request again."""
    is_offered = any(run.is_awaiting_merge for run in runs.of_issue(db, issue.id))
    labels = backlog.without_parking(issue)
    return changes.move(db, issue, BLOCKED if is_offered else OPEN, labels=labels)


def came_after_it_stopped(issue: Issue, moments: Iterable[int]) -> bool:
    """Whether any moment is after the issue was closed or parked, and so can be a reply to that.

    After a pause in syncing, what is new to us may have been done while the run was under way.
    """
    notes = [it.get("created_at") for it in issue.comments if it.get("author") == ACTOR]
    last_note = max(map(times.parse, filter(None, notes)), default=issue.updated_at)
    stopped_at = issue.time("closed_at") or issue.time("deleted_at") or last_note
    return any(moment > stopped_at - SLACK for moment in moments)
