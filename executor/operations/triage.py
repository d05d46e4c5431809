"""Deciding on the issues that the executor filed and may not take unasked."""

from typing import NamedTuple

from executor.backlog import ACTOR, NO_AUTO_CLAIM
from executor.discovery.decision import REJECTED
from executor.discovery.filing import POSSIBLE_DUPLICATE
from executor.errors import UsageError
from storage.database import Connection
from storage.model import CLOSED, DISCOVERED_FROM, OPEN, PARENT_CHILD, RELATED, Issue, Json
from storage.tracker import changes, lookup, queries
from storage.tracker.merging import merge_into
from storage.tracker.queries import Filter


class Proposal(NamedTuple):
    issue: Issue
    source: str | None
    resembles: str | None

    def as_json(self) -> Json:
        return self.issue.fields | {"source": self.source, "resembles": self.resembles}


def waiting(db: Connection) -> list[Proposal]:
    """A person's own `no-auto-claim` issues are their decision already, and are not listed."""
    untriaged = Filter(statuses=[OPEN], labels=[NO_AUTO_CLAIM])
    issues = queries.matching(db, untriaged, order="i.priority, i.created_at, i.id")
    return [_as_proposal(issue) for issue in issues if issue.text("created_by") == ACTOR]


def accept(db: Connection, issue_id: str) -> Issue:
    return changes.relabel(db, _open(db, issue_id), remove=[NO_AUTO_CLAIM, POSSIBLE_DUPLICATE])


def reject(db: Connection, issue_id: str, reason: str = "") -> Issue:
    """The label is what keeps the same finding from being filed again."""
    issue = _open(db, issue_id)
    why = f"Rejected: {reason}" if reason else "Rejected"
    return changes.move(db, issue, CLOSED, why=why, labels=[*issue.labels, REJECTED])


def merge(db: Connection, issue_id: str, into: str | None, *, actor: str) -> Issue:
    issue = _open(db, issue_id)
    if not (into := into or _as_proposal(issue).resembles):
        raise UsageError(f"{issue.id} resembles no other issue. Name one with --into ID.")
    return merge_into(db, issue, lookup.get(db, into), actor=actor)


def _open(db: Connection, issue_id: str) -> Issue:
    issue = lookup.get(db, issue_id)
    if issue.status != OPEN:
        raise UsageError(f"{issue.id} is {issue.status}. `vc triage` lists what is waiting.")
    return issue


def _as_proposal(issue: Issue) -> Proposal:
    sources = [*issue.depends_on(DISCOVERED_FROM), *issue.depends_on(PARENT_CHILD)]
    similar = issue.depends_on(RELATED) if POSSIBLE_DUPLICATE in issue.labels else []
    return Proposal(issue, next(iter(sources), None), next(iter(similar), None))
