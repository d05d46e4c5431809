"""Which issues the executor may take, in which order, and the claim itself."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from executor.outcome import TAKEN_OVER, EndRun, ManualAction
from storage import times
from storage.database import Connection
from storage.ledger import holds, issue_snapshots, runs
from storage.ledger.runs import Run
from storage.model import BLOCKED, EPIC, IN_PROGRESS, OPEN, Issue
from storage.tracker import changes, hold_labels, lookup, queries, readiness
from storage.tracker.queries import Filter

ACTOR = "vc"
NO_AUTO_CLAIM, NEEDS_HUMAN = hold_labels.NO_AUTO_CLAIM, hold_labels.NEEDS_HUMAN
# These two are the Go original's labels, so that its backlogs keep their order.
BASELINE_FAILURE = "baseline-failure"
DISCOVERED_BLOCKER = "discovered:blocker"
PARKED = Filter(statuses=[BLOCKED], labels=[NEEDS_HUMAN])

ASSIGNED_TO_US = "(substr(i.assignee, 1, 3) = 'vc:' OR i.assignee = 'ai-supervisor')"
_HAS_RUN = "EXISTS (SELECT 1 FROM runs WHERE issue_id = i.id AND {})".format
HAS_LIVE_RUN = _HAS_RUN("outcome = 'running'")
IN_A_PULL_REQUEST = "pull_request IS NOT NULL AND outcome = 'held' AND NOT parked"
labelled = "i.id IN (SELECT issue_id FROM labels WHERE label = '{}')".format

# Why an issue is for a person, as a condition on the issue `i`.
_NOT_OURS = {
    "an epic": f"i.issue_type = '{EPIC}'",
    "assigned to someone else": f"i.assignee != '' AND NOT {ASSIGNED_TO_US}",
}
_NOT_YET = {
    "has open children": readiness.has_child("i"),
    "being worked on": HAS_LIVE_RUN,
    "in a pull request": _HAS_RUN(IN_A_PULL_REQUEST),
}
_REASONS = _NOT_OURS | _NOT_YET
_CANDIDATE = " AND ".join([readiness.DUE, *(f"NOT ({no})" for no in _REASONS.values())])
_ORDER = "i.priority, i.created_at, i.id"


class Claim(NamedTuple):
    run: Run
    issue: Issue


def assignee_of(executor_id: str) -> str:
    return f"vc:{executor_id}"


def in_order(
    db: Connection, scope: Filter, limit: int | None = None, *, lock: bool = False
) -> list[Issue]:
    """A broken baseline, then blockers that a run discovered, then by priority, oldest first."""
    found: dict[str, Issue] = {}
    for tier in (labelled(BASELINE_FAILURE), labelled(DISCOVERED_BLOCKER), "TRUE"):
        where, now = f"{tier} AND {_CANDIDATE}", times.now()
        for page in holds.free_in_pages(db, scope, where=where, order=_ORDER, now=now):
            free = Filter(ids=page)
            issues = queries.matching(
                db, free, where=_CANDIDATE, order=_ORDER, limit=limit, lock=lock, now=now
            )
            found |= {issue.id: issue for issue in issues}
            if limit and len(found) >= limit:
                return list(found.values())[:limit]
    return list(found.values())


def claim_next(
    db: Connection,
    scope: Filter,
    executor_id: str,
    target: str,
    agent_for: Callable[[Connection, Issue], str],
) -> Claim | None:
    for ready in in_order(db, scope, limit=1, lock=True):
        return claim(db, ready, executor_id, target, agent_for, scope)
    return None


def claim(
    db: Connection,
    issue: Issue,
    executor_id: str,
    target: str,
    agent_for: Callable[[Connection, Issue], str],
    scope: Filter = queries.EVERYTHING,
) -> Claim:
    """The claim and the run's row, which must share one writing transaction."""
    issue = changes.claim(db, issue, assignee_of(executor_id))
    agent = agent_for(db, issue)
    run = runs.begin(db, issue_id=issue.id, agent=agent, executor_id=executor_id, target=target)
    issue_snapshots.record(
        db, run.id, issue_snapshots.take(db, issue)._replace(chosen_by=scope.any_labels or ())
    )
    return Claim(run, issue)


def park(db: Connection, issue: Issue, why: str, *, actor: str = ACTOR) -> Issue:
    """Leave the issue to a person."""
    labels = [*issue.labels, NEEDS_HUMAN]
    return changes.move(db, issue, BLOCKED, why=why, actor=actor, assignee=None, labels=labels)


def is_parked(issue: Issue) -> bool:
    return issue.status == BLOCKED and NEEDS_HUMAN in issue.labels


def without_parking(issue: Issue) -> set[str]:
    """Its labels, once a person has dealt with it."""
    return hold_labels.without(issue.labels, NEEDS_HUMAN)


def with_prerequisites(db: Connection, issue_id: str) -> list[str]:
    """The issue, and those of its blockers and children, at any depth, that need no triage."""
    needed = db.column(
        """WITH RECURSIVE needed (id) AS (
                SELECT :id
                UNION
                SELECT CASE d.type WHEN 'blocks' THEN d.depends_on_id ELSE d.issue_id END
                FROM needed JOIN dependencies d
                  ON d.type = 'blocks' AND d.issue_id = needed.id
                  OR d.type = 'parent-child' AND d.depends_on_id = needed.id)
            SELECT id FROM needed""",
        id=issue_id,
    )
    return [each for each in needed if not is_untriaged(db, each)]


def is_untriaged(db: Connection, issue_id: str) -> bool:
    return any(hold.kind is holds.Kind.UNTRIAGED for hold in holds.on(db, issue_id))


def is_claimed_by(issue: Issue | None, run: Run) -> bool:
    ours = (IN_PROGRESS, assignee_of(run.executor_id))
    return issue is not None and (issue.status, issue.assignee) == ours


def is_as_left(db: Connection, issue: Issue, run: Run) -> bool:
    """Whether nobody has changed its status or assignee under the run. A person's errand makes no
    claim, so that one which is refused leaves no trace on the issue."""
    brief = issue_snapshots.of(db, run.id)
    return brief.state == issue_snapshots.state_of(issue) if brief else is_claimed_by(issue, run)


def why_superseded(db: Connection, run: Run) -> str | None:
    """What a person has done to the issue that keeps this run from settling it, if anything."""
    issue = lookup.find(db, run.issue_id)
    if not (issue and is_as_left(db, issue, run)):
        return taken(issue)
    if issue_snapshots.has_lost_its_label(db, run.id, issue):
        return "The issue no longer has a label that --label names."
    return why_outdated(db, issue, run)


def taken(issue: Issue | None) -> str:
    return f"A person has taken the issue; it is now {issue.status if issue else 'deleted'}."


def why_outdated(db: Connection, issue: Issue, run: Run) -> str | None:
    """How the issue was rewritten or held back since the run took it. An undo does not mind."""
    changed = run.errand != ManualAction.UNDO and issue_snapshots.changes_since(db, run.id, issue)
    return f"The issue is not as {run.id} found it: {changed}." if changed else None


def require_running(db: Connection, run: Run) -> None:
    """The database's own fence: a run that another executor has ended changes nothing more."""
    if not runs.is_running(db, run.id):
        raise EndRun(TAKEN_OVER)


def why_not_ours(db: Connection, issue: Issue) -> str | None:
    """Why the executor will never come to this unfinished issue by itself."""
    lasting = (hold.reason for hold in holds.on(db, issue.id) if hold.kind is not holds.Kind.WAIT)
    return _why_for_a_person(db, issue) or next(lasting, None)


def _why_for_a_person(db: Connection, issue: Issue) -> str | None:
    if issue.status not in (OPEN, IN_PROGRESS):
        return "waiting for a person" if NEEDS_HUMAN in issue.labels else issue.status
    reasons = _NOT_OURS | {
        "in someone else's hands": f"i.status = 'in_progress' AND NOT {ASSIGNED_TO_US}",
        "not a piece of work": "NOT i.is_work",
    }
    only = Filter(ids=[issue.id])
    return next((why for why, sql in reasons.items() if queries.count(db, only, where=sql)), None)


def skipped(db: Connection, scope: Filter) -> Iterator[tuple[Issue, str]]:
    """Each unfinished issue in the scope that cannot be taken now, with the first reason."""
    blockers = {issue.id: ids for issue, ids in readiness.blocked(db, scope)}
    reasons: dict[str, str] = {}
    unfinished = readiness.unfinished("i")
    for why, sql in _REASONS.items():
        for issue in queries.matching(db, scope, where=f"{unfinished} AND ({sql})"):
            reasons.setdefault(issue.id, why)
    takeable = {issue.id for issue in in_order(db, scope)}
    left = [it for it in queries.matching(db, scope, where=unfinished) if it.id not in takeable]
    for issue_id, (first, *_) in holds.of_each(db, [it.id for it in left], scope).items():
        reasons.setdefault(issue_id, first.reason)
    for issue in left:
        if issue.status != OPEN:
            yield issue, _why_for_a_person(db, issue) or "being worked on"
        elif issue.id in blockers:
            yield issue, f"waits for {', '.join(blockers[issue.id])}"
        else:
            yield issue, reasons.get(issue.id, "deferred, or not a piece of work")
