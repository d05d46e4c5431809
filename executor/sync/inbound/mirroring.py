"""Bring the local issues into line with what was read, in the caller's transaction."""

from collections.abc import Iterator, Sequence

from executor import backlog
from executor.backlog import ACTOR
from executor.forge import text
from executor.forge.model import ForgeIssue
from executor.maintenance.pull_records import CLOSED_UNMERGED
from executor.sync.inbound import comments, fields, links, status
from executor.sync.inbound.reading import Reading
from executor.sync.inbound.trust import Objection
from executor.sync.outbound.status import OFFERED, PARKED
from storage.database import Connection
from storage.ledger.forge import mirrors
from storage.ledger.forge.mirrors import Hold, Mirror
from storage.model import OPEN, TOMBSTONE, Issue
from storage.tracker import changes, ids

ID_LENGTH = 6
UNLISTED = (Hold.UNLABELLED, Hold.CLOSED, Hold.GONE)


def apply(db: Connection, readings: Sequence[Reading]) -> Iterator[tuple[str, str]]:
    """Yield the id of each issue that a person would want to hear about, with the message."""
    read_before = mirrors.last_readings(db)
    candidates = mirrors.with_external_ref(db)
    known = {it.url: it for it in map(mirrors.of, candidates) if it}
    unmirrored = [it for it in candidates if not mirrors.of(it)]
    for reading in readings:
        mirror, is_new = known.get(reading.url), reading.url not in read_before
        if not mirror and (remote := reading.remote):
            local = _local_copy(unmirrored, remote)
            is_new = is_new or not local
            mirror = Mirror(local or _create(db, remote), remote.number, remote.url)
            yield mirror.issue.id, f"Mirrors {remote.url}"
        if mirror:
            mirror, news = _update(db, mirror, reading)
            mirror = _park_again(db, mirror, reading) if is_new else mirror
            known[reading.url] = mirrors.save(db, mirror)
            if news:
                yield mirror.issue.id, news
    linkable = {url: it.issue.id for url, it in known.items() if it.issue.status != TOMBSTONE}
    for reading in readings:
        if reading.url in linkable:
            links.copy(db, linkable[reading.url], reading.links, linkable)


def _local_copy(issues: Sequence[Issue], remote: ForgeIssue) -> Issue | None:
    """Return the issue that a person, or our filing of it, has already linked to this one."""
    names = (remote.url.lower(), *(f"{start}{remote.number}" for start in ("", "#", "gh-")))
    found = [it for it in issues if it.text("external_ref").strip().rstrip("/").lower() in names]
    return min((it for it in found if it.status != TOMBSTONE), key=status.is_finished, default=None)


def _create(db: Connection, remote: ForgeIssue) -> Issue:
    """Create it without text, under an id that another clone would choose too."""
    digest, prefix = fields.digest(remote.url), ids.prefix(db)
    choices = (f"{prefix}-{digest[:length]}" for length in range(ID_LENGTH, len(digest)))
    issue_id = next((it for it in choices if not ids.is_taken(db, it)), None)
    return changes.create(db, f"Issue {remote.number}", actor=ACTOR, issue_id=issue_id)


def _park_again(db: Connection, mirror: Mirror, reading: Reading) -> Mirror:
    """If our comment shows that a lost database had parked it, or would have, do not pay again."""
    sign = OFFERED if reading.turned_down else PARKED
    notice = next((it for it in reading.own_comments if sign in it.body), None)
    if not notice or mirror.hold or mirror.issue.status != OPEN:
        return mirror
    issue, why = mirror.issue, text.visible(notice.body)
    why = CLOSED_UNMERGED.format(url=reading.turned_down) if reading.turned_down else why
    is_answered = any(it.created_at >= notice.updated_at for it in reading.comments)
    if is_answered or max(mirror.labelled_at, mirror.reopened_at) > notice.updated_at:
        return mirror._replace(issue=changes.comment(db, issue, why, author=ACTOR))
    return mirror._replace(issue=backlog.park(db, issue, why))


def _update(db: Connection, before: Mirror, reading: Reading) -> tuple[Mirror, str]:
    issue, replies = before.issue, []
    if reading.remote:
        issue, new = comments.copy(db, issue, reading.comments)
        replies = [it.created_at for it in new] if backlog.is_parked(issue) else []
    mirror = before._replace(issue=issue)
    if reading.objection:
        if reading.objection.hold is Hold.EDITED and reading.history and reading.history.labelled:
            mirror = mirror._replace(labelled_at=reading.history.labelled.at)
        return _withdraw(db, mirror, reading.objection)
    if reading.remote and (history := reading.history) and history.labelled:
        mirror = fields.take(db, mirror, reading.remote, is_our_copy=reading.is_our_copy)._replace(
            hold=None,
            labelled_at=history.labelled.at,
            reopened_at=history.reopened.at if history.reopened else 0,
            edits=len(history.edits),
        )
    if mirror.hold or not _is_asked_for(before, mirror, replies):
        return mirror, ""
    issue = status.hand_back(db, mirror.issue)
    return mirror._replace(issue=issue), f"Handed back at {mirror.url}"


def _withdraw(db: Connection, mirror: Mirror, objection: Objection) -> tuple[Mirror, str]:
    """Act only on a new objection, so that what a person then does to the local issue stands."""
    issue, news = mirror.issue, ""
    if objection.hold is not mirror.hold and not status.is_finished(issue):
        issue = status.withdraw(db, issue, objection)
        news = f"Now {issue.status}. {objection.why}"
    labelled_at = 0 if objection.hold is Hold.UNLABELLED else mirror.labelled_at
    return mirror._replace(issue=issue, hold=objection.hold, labelled_at=labelled_at), news


def _is_asked_for(before: Mirror, now: Mirror, replies: Sequence[int]) -> bool:
    """Whether a maintainer wants an issue back that is closed, parked or withdrawn."""
    if not status.can_be_handed_back(before.issue):
        return False
    if before.hold in UNLISTED or (before.hold and not status.is_finished(before.issue)):
        return True
    acts = {now.labelled_at, now.reopened_at} - {before.labelled_at, before.reopened_at}
    return status.came_after_it_stopped(before.issue, [*acts, *replies])
