"""Whether a discovery is new, and if not, what its match means."""

import re
from typing import NamedTuple

from storage.database import Connection
from storage.ledger import discoveries
from storage.ledger.discoveries import Fate
from storage.ledger.runs import Run
from storage.model import CLOSED, Issue, title_key
from storage.tracker import queries
from storage.tracker.queries import Filter

REJECTING_LABELS = {"rejected", "wontfix", "wont-fix"}
# Most of these count only at the start: "Bad input is now rejected" describes a fix.
_REJECTING_REASON = re.compile(
    r"^\W*(closed\W+(as )?)?(reject(ed)?|declined|invalid\s*($|[.:,;-])|not (planned|needed|a bug)"
    r"|by design|out of scope|works as (intended|designed))"
    r"|^(?!landed on|already done).*\b(won.?t|will not)[ _-]?(fix|do)\b",
    re.IGNORECASE,
)


class Decision(NamedTuple):
    fate: Fate
    match: Issue | None = None


def decide(db: Connection, title: str, run: Run) -> Decision:
    matches = queries.matching(db, Filter(title_key=title_key(title)), order="i.created_at, i.id")
    if not matches:
        return Decision(Fate.FILED)
    if unfinished := [match for match in matches if match.status != CLOSED]:
        return Decision(Fate.DUPLICATE, unfinished[0])
    latest = max(matches, key=lambda match: match.time("closed_at") or 0)
    return Decision(_fate_beside_closed(db, latest, run), latest)


def was_rejected(issue: Issue) -> bool:
    labelled = not REJECTING_LABELS.isdisjoint(label.lower() for label in issue.labels)
    return labelled or _REJECTING_REASON.search(issue.text("close_reason")[:500]) is not None


def _fate_beside_closed(db: Connection, closed: Issue, run: Run) -> Fate:
    if was_rejected(closed):
        return Fate.REJECTED
    if (closed.time("closed_at") or 0) >= run.started_at:
        return Fate.FIXED
    already_filed_again = discoveries.select(
        db,
        "issue_id = :id AND fate = :fate AND run_id IN (SELECT id FROM runs WHERE issue_id = :by)",
        id=closed.id,
        fate=Fate.REGRESSION,
        by=run.issue_id,
    )
    return Fate.REPEATED if already_filed_again else Fate.REGRESSION
