"""Which issues the executor may claim, in which order, and the claim itself."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from executor.outcome import FAILED_OVER, EndRun
from storage.database import Connection
from storage.ledger import claimable, holds, issue_snapshots, runs
from storage.ledger.runs import Run
from storage.model import BLOCKED, IN_PROGRESS, OPEN, Issue
from storage.tracker import changes, hold_labels, lookup, queries, readiness
from storage.tracker.queries import Filter

ACTOR = "vc"
NO_AUTO_CLAIM, NEEDS_HUMAN = hold_labels.NO_AUTO_CLAIM, hold_labels.NEEDS_HUMAN
# These two are the Go original's labels, so that its backlogs keep their order.
BASELINE_FAILURE = "baseline-failure"
DISCOVERED_BLOCKER = "discovered:blocker"
_URGENT = (BASELINE_FAILURE, DISCOVERED_BLOCKER)
PARKED = Filter(statuses=[BLOCKED], labels=[NEEDS_HUMAN])


class Claim(NamedTuple):
    run: Run
    issue: Issue


def assignee_of(executor_id: str) -> str:
    return f"vc:{executor_id}"


def in_order(
    db: Connection, scope: Filter, limit: int | None = None, *, lock: bool = False
) -> list[Issue]:
    """Return the claimable issues in the order in which they are claimed.

    A red baseline comes first, then discovered blockers, then the rest by priority and age.
    """
    return claimable.claimable(db, scope, _URGENT, limit, lock=lock)


def ids_in_order(db: Connection, scope: Filter) -> list[str]:
    """Like `in_order`, in half the time: no issue is decoded."""
    return list(dict.fromkeys(chain(*claimable.pages_of_ids(db, scope, _URGENT))))


def claim_next(
    db: Connection,
    scope: Filter,
    executor_id: str,
    target: str,
    agent_for: Callable[[Connection, Issue], str],
    run_id: str | None = None,
) -> Claim | None:
    """Claim the first claimable issue in the scope, if there is one."""
    for ready in in_order(db, scope, limit=1, lock=True):
        return claim(db, ready, executor_id, target, agent_for, scope, run_id)
    return None


def claim(
    db: Connection,
    issue: Issue,
    executor_id: str,
    target: str,
    agent_for: Callable[[Connection, Issue], str],
    scope: Filter = queries.EVERYTHING,
    run_id: str | None = None,
) -> Claim:
    """Assign the issue to the executor and begin its run, in the caller's writing transaction."""
    issue = changes.claim(db, issue, assignee_of(executor_id))
    agent = agent_for(db, issue)
    run = runs.begin(
        db, issue_id=issue.id, agent=agent, executor_id=executor_id, target=target, run_id=run_id
    )
    issue_snapshots.record(
        db, run.id, issue_snapshots.take(db, issue)._replace(chosen_by=scope.any_labels or ())
    )
    return Claim(run, issue)


def park(db: Connection, issue: Issue, why: str, *, actor: str = ACTOR) -> Issue:
    """Block the issue and label it as needing a person."""
    labels = [*issue.labels, NEEDS_HUMAN]
    return changes.move(db, issue, BLOCKED, why=why, actor=actor, assignee=None, labels=labels)


def is_parked(issue: Issue) -> bool:
    return issue.status == BLOCKED and NEEDS_HUMAN in issue.labels


def without_parking(issue: Issue) -> set[str]:
    """Return the issue's labels without the one that `park` adds."""
    return hold_labels.without(issue.labels, NEEDS_HUMAN)


def with_prerequisites(db: Connection, issue_id: str) -> list[str]:
    """Return the issue, and those of its blockers and children at any depth that need no triage."""
    return [it for it in claimable.with_prerequisites(db, issue_id) if not is_untriaged(db, it)]


def is_untriaged(db: Connection, issue_id: str) -> bool:
    return any(hold.kind is holds.Kind.UNTRIAGED for hold in holds.on(db, issue_id))


def is_claimed_by(issue: Issue | None, run: Run) -> bool:
    ours = (IN_PROGRESS, assignee_of(run.executor_id))
    return issue is not None and (issue.status, issue.assignee) == ours


def is_as_left(db: Connection, issue: Issue, run: Run) -> bool:
    """Whether the issue's status and assignee are still as the run left them.

    This compares with the snapshot because a manual action makes no claim, so that a refused one
    leaves no trace on the issue.
    """
    if snapshot := issue_snapshots.of(db, run.id):
        return snapshot.state == issue_snapshots.state_of(issue)
    return is_claimed_by(issue, run)


def why_superseded(db: Connection, run: Run) -> str | None:
    """Say what a person did to the issue that keeps this run from finishing it, if anything."""
    issue = lookup.find(db, run.issue_id)
    if not (issue and is_as_left(db, issue, run)):
        return taken(issue)
    if issue_snapshots.has_lost_its_label(db, run.id, issue):
        return "The issue no longer has a label that --label names."
    return why_outdated(db, issue, run)


def taken(issue: Issue | None) -> str:
    """Return the message for an issue that a person has taken from its run."""
    return f"A person has taken the issue; it is now {issue.status if issue else 'deleted'}."


def why_outdated(db: Connection, issue: Issue, run: Run) -> str | None:
    """Say how the issue was rewritten or held back since the run took it. An undo ignores that."""
    changed = not run.is_undo and issue_snapshots.changes_since(db, run.id, issue)
    return f"The issue is not as {run.id} found it: {changed}." if changed else None


def require_running(db: Connection, run: Run) -> None:
    """Raise `EndRun` if another executor has ended the run, so that it changes nothing more."""
    if not runs.is_running(db, run.id):
        raise EndRun(FAILED_OVER)


def why_not_ours(db: Connection, issue: Issue) -> str | None:
    """Say why the executor will never claim this unfinished issue by itself, if that is so."""
    lasting = (hold.reason for hold in holds.on(db, issue.id) if hold.kind is not holds.Kind.WAIT)
    return _why_for_a_person(db, issue) or next(lasting, None)


def _why_for_a_person(db: Connection, issue: Issue) -> str | None:
    if issue.status not in (OPEN, IN_PROGRESS):
        return "waiting for a person" if NEEDS_HUMAN in issue.labels else issue.status
    return claimable.permanent_exclusion(db, issue.id)


def skipped(db: Connection, scope: Filter) -> Iterator[tuple[Issue, str]]:
    """Yield each unfinished issue in the scope that cannot be claimed, with the first reason."""
    available = set(ids_in_order(db, scope))
    left = [it for it in readiness.unfinished_issues(db, scope) if it.id not in available]
    return with_reasons(db, left, scope)


def with_reasons(db: Connection, left: list[Issue], scope: Filter) -> Iterator[tuple[Issue, str]]:
    """Yield each of these issues, which cannot be claimed, with the first reason."""
    only = Filter(ids=[issue.id for issue in left])
    blockers = {issue.id: ids for issue, ids in readiness.blocked(db, only)}
    reasons = claimable.exclusions(db, only)
    for issue_id, (first, *_) in holds.nearest_of_each(db, only.ids or (), scope).items():
        reasons.setdefault(issue_id, first.reason)
    for issue in left:
        if issue.status != OPEN:
            yield issue, _why_for_a_person(db, issue) or "being worked on"
        elif issue.id in blockers:
            yield issue, f"waits for {', '.join(blockers[issue.id])}"
        else:
            yield issue, reasons.get(issue.id, "deferred, or not a piece of work")
