"""Update, close, defer and delete issues, with the checks that Beads applies to a user."""

from collections.abc import Sequence

from storage import times
from storage.database import Connection
from storage.errors import InvalidInput, LostRace
from storage.light_typing import NamedTuple
from storage.model import BLOCKED, CLOSED, DEFERRED, EPIC, OPEN, TOMBSTONE, Issue, Json
from storage.tracker import changes, filing, graph, hold_labels, lookup, readiness, vocabulary
from storage.tracker.queries import Filter

DEFAULT_CLOSE_REASON = "Closed"


class Update(NamedTuple):
    """What to change. None leaves a thing as it is."""

    fields: Json
    status: str | None = None
    claim: bool = False
    parent: str | None = None
    more_notes: str | None = None
    add_labels: Sequence[str] = ()
    remove_labels: Sequence[str] = ()
    session: str | None = None  # of the agent that closes it

    def is_empty(self) -> bool:
        return not any(self) and self.parent is None

    def needs_actor(self) -> bool:
        return self.claim or bool(self.parent)


def apply(db: Connection, issue: Issue, update: Update, *, actor: str) -> Issue:
    if update.status is not None:
        update = update._replace(status=vocabulary.STATUS.check(db, update.status))
    if update.status == OPEN:  # first, so that the same command can add the label again
        issue = _without_needs_human(db, issue)
    if update.claim:
        issue = _claim(db, issue, actor)
    issue = changes.edit(db, issue, **update.fields)
    if update.more_notes:
        notes = "\n".join(filter(None, [issue.text("notes"), update.more_notes]))
        issue = changes.edit(db, issue, notes=notes)
    if update.add_labels or update.remove_labels:
        issue = changes.relabel(db, issue, add=update.add_labels, remove=update.remove_labels)
    if update.parent is not None:
        issue = filing.set_parent(db, issue, update.parent, actor=actor)
    return _with_status(db, issue, update)


def close(
    db: Connection,
    issues: Sequence[Issue],
    reason: str,
    *more_reasons: str,
    force: bool,
    session: str | None = None,
) -> list[Issue]:
    """Close them all or none. Blockers and children that close in the same call do not count."""
    reasons = [reason, *more_reasons] if more_reasons else [reason] * len(issues)
    if not force:
        _check_blockers(db, issues)
        _check_children(db, issues)
    pairs = zip(issues, reasons, strict=True)
    return [changes.move(db, issue, CLOSED, why=why, session=session) for issue, why in pairs]


def claim_next(db: Connection, actor: str) -> Issue | None:
    """Claim the most urgent ready issue that is the actor's or nobody's."""
    firsts = [
        it for who in (actor, "") for it in readiness.ready(db, Filter(assignee=who), limit=1)
    ]
    return changes.claim(db, min(firsts, key=lambda it: it.priority), actor) if firsts else None


def reopen(db: Connection, issues: Sequence[Issue], reason: str, *, actor: str) -> list[Issue]:
    unlabelled = [_without_needs_human(db, issue) for issue in issues]
    return [changes.move(db, issue, OPEN, why=reason.strip(), actor=actor) for issue in unlabelled]


def defer(db: Connection, issue: Issue, until: str) -> Issue:
    if issue.status == CLOSED:
        raise InvalidInput(f"{issue.id} is closed. Reopen it first: `bd reopen {issue.id}`.")
    return changes.move(db, issue, DEFERRED, defer_until=until)


def undefer(db: Connection, issue: Issue) -> Issue:
    if issue.status == DEFERRED:
        return changes.move(db, issue, OPEN, defer_until=None)
    if issue.status != OPEN and not issue.text("defer_until"):  # an open one may have just ended
        raise InvalidInput(f"{issue.id} is not deferred. See `bd list --status deferred`.")
    return changes.edit(db, issue, defer_until=None)


def delete(db: Connection, issues: Sequence[Issue], reason: str, *, actor: str) -> None:
    """Replace issues with tombstones, which keep their text but no link, in either direction."""
    graph.cut(db, graph.edges_touching(db, issues))
    for issue in lookup.find_all(db, [issue.id for issue in issues]).values():
        changes.move(db, issue, TOMBSTONE, why=reason, actor=actor)


def ready_after(db: Connection, closed: Sequence[Issue]) -> list[Issue]:
    """Return the ready issues that were waiting for one of these."""
    sql = "SELECT issue_id FROM dependencies WHERE depends_on_id IN :ids AND type = 'blocks'"
    waiting = db.column(sql, ids=[issue.id for issue in closed])
    return readiness.ready(db, Filter(ids=waiting))


def _with_status(db: Connection, issue: Issue, update: Update) -> Issue:
    status, until = update.status, update.fields.get("defer_until")
    if not status and until == "" and issue.status == DEFERRED:
        status = OPEN
    if not status or status == issue.status:
        return issue
    if status == DEFERRED and (until or (issue.time("defer_until") or 0) > times.now()):
        return changes.move(db, issue, status, defer_until=issue.text("defer_until"))
    return changes.move(db, issue, status, session=update.session)


def _without_needs_human(db: Connection, issue: Issue) -> Issue:
    """Drop `needs-human` from an issue being reopened, since the label would still hold it back."""
    if issue.status not in (BLOCKED, CLOSED) or hold_labels.NEEDS_HUMAN not in issue.labels:
        return issue
    return changes.relabel(db, issue, remove=[hold_labels.NEEDS_HUMAN])


def _claim(db: Connection, issue: Issue, actor: str) -> Issue:
    if issue.status == OPEN and issue.assignee not in ("", actor):
        raise LostRace(
            f"{issue.id} is already claimed by {issue.assignee}. "
            f"Free it first: `bd update {issue.id} --assignee ''`."
        )
    return changes.claim(db, issue, actor)


def _check_blockers(db: Connection, issues: Sequence[Issue]) -> None:
    closing = [issue.id for issue in issues]
    for issue, blockers in readiness.blocked(db, Filter(ids=closing)):
        if others := [blocker for blocker in blockers if blocker not in closing]:
            raise InvalidInput(
                f"cannot close {issue.id}: blocked by {', '.join(others)}. "
                "Close what blocks it first, or add --force."
            )


def _check_children(db: Connection, issues: Sequence[Issue]) -> None:
    closing = {issue.id for issue in issues}
    for epic in (issue for issue in issues if issue.type == EPIC and issue.status != CLOSED):
        children = readiness.unfinished_issues(db, Filter(children_of=[epic.id]))
        if others := [child.id for child in children if child.id not in closing]:
            raise InvalidInput(
                f"cannot close epic {epic.id}: it has open children "
                f"({', '.join(others)}). Close them first, or add --force."
            )
