"""`vc triage`: accept, reject or merge the issues that the executor filed but may not claim."""

from executor.backlog import NO_AUTO_CLAIM
from executor.discovery.decision import REJECTED
from executor.discovery.filing import POSSIBLE_DUPLICATE
from executor.discovery.untriaged import as_proposal, waiting
from executor.errors import ExecutorError, UsageError
from storage.database import Connection
from storage.model import CLOSED, OPEN, Issue
from storage.tracker import changes, lookup
from storage.tracker.merging import merge_into


def accept(db: Connection, issue_id: str) -> Issue:
    return changes.relabel(db, _open(db, issue_id), remove=[NO_AUTO_CLAIM, POSSIBLE_DUPLICATE])


def reject(db: Connection, issue_id: str, reason: str = "") -> Issue:
    """Close the issue, with a label that keeps the same finding from being filed again."""
    issue = _open(db, issue_id)
    why = f"Rejected: {reason}" if reason else "Rejected"
    return changes.move(db, issue, CLOSED, why=why, labels=[*issue.labels, REJECTED])


def merge(db: Connection, issue_id: str, into: str | None, *, actor: str) -> Issue:
    issue = _open(db, issue_id)
    if not (into := into or as_proposal(issue).resembles):
        raise UsageError(f"{issue.id} resembles no other issue. Name one with --into ID.")
    return merge_into(db, issue, lookup.get(db, into), actor=actor)


def require_waiting(db: Connection, issue_id: str) -> None:
    issue = lookup.get(db, issue_id)
    if all(it.issue.id != issue.id for it in waiting(db)):
        raise ExecutorError(f"{issue.id} was settled meanwhile. See `bd show {issue.id}`.")


def _open(db: Connection, issue_id: str) -> Issue:
    issue = lookup.get(db, issue_id)
    if issue.status != OPEN:
        raise UsageError(f"{issue.id} is {issue.status}. `vc triage` lists what is waiting.")
    return issue
