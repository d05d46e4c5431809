"""Deciding whether a discovery is new, a duplicate, a regression or already rejected."""

import re
from typing import NamedTuple

from storage.database import Connection
from storage.ledger import discoveries
from storage.ledger.discoveries import Fate
from storage.model import CLOSED, DUPLICATES, RELATED, Issue, title_key
from storage.tracker import dependencies, lookup, queries
from storage.tracker.queries import Filter

REJECTED = "rejected"
REJECTING_LABELS = {REJECTED, "wontfix", "wont-fix"}
# Most of these count only at the start: "Bad input is now rejected" describes a fix.
_REJECTING_REASON = re.compile(
    r"^\W*(closed\W+(as )?)?(reject(ed)?|declined|invalid\s*($|[.:,;-])|not (planned|needed|a bug)"
    r"|by design|out of scope|works as (intended|designed))"
    r"|^(?!landed on|already done|duplicate of .* says r-).*\b(won.?t|will not)[ _-]?(fix|do)\b",
    re.IGNORECASE,
)
_DUPLICATE_OF = re.compile(
    r"^\W*(?:closed\W+(?:as )?(?:a )?)?(?:dup(?:licate|e)? of|superseded by|merged into)"
    r"\W+([\w.-]*\w)",
    re.IGNORECASE,
)


class Decision(NamedTuple):
    fate: Fate
    match: Issue | None = None


def decide(
    db: Connection, title: str, match_id: str | None, *, sure: bool, since: int, by: str = ""
) -> Decision:
    """Decide the fate of a discovery made on the issue `by`, in a run that began at `since`.

    An equal title is a match. `match_id` is one only if the judge was `sure`.
    """
    matches = with_equal_title(db, title)
    if not matches and (similar := lookup.find(db, match_id or "")):
        if not sure:
            return Decision(Fate.POSSIBLE_DUPLICATE, original_of(db, similar))
        matches = [similar]
    if not matches:
        return Decision(Fate.FILED)
    originals = [original_of(db, match) for match in matches]
    originals += [later for each in originals for later in _regressions_of(db, each)]
    if unfinished := [issue for issue in originals if issue.status != CLOSED]:
        return Decision(Fate.DUPLICATE, unfinished[0])
    latest = max(originals, key=lambda issue: issue.time("closed_at") or 0)
    return Decision(_fate_beside_closed(db, latest, since, by), latest)


def with_equal_title(db: Connection, title: str) -> list[Issue]:
    return queries.matching(db, Filter(title_key=title_key(title)), order=queries.ORDERS["oldest"])


def was_rejected(issue: Issue) -> bool:
    labelled = not REJECTING_LABELS.isdisjoint(label.lower() for label in issue.labels)
    return labelled or _REJECTING_REASON.search(issue.text("close_reason")[:500]) is not None


def original_of(db: Connection, issue: Issue) -> Issue:
    """Follow closed duplicates to the issue that they duplicate."""
    passed = set()
    while issue.status == CLOSED and issue.id not in passed:
        passed.add(issue.id)
        named = _DUPLICATE_OF.findall(issue.text("close_reason")[:500])
        pointers = [*issue.depends_on(DUPLICATES), issue.text("duplicate_of"), *named]
        issue = next(filter(None, (lookup.find(db, pointer) for pointer in pointers)), issue)
    return issue


def _regressions_of(db: Connection, issue: Issue) -> list[Issue]:
    """Return the issues filed as regressions of this one, whose titles may differ."""
    related = dependencies.dependents(db, issue.id, RELATED) if issue.status == CLOSED else []
    origins = ((later, discoveries.origin_of(db, later.id)) for later in related)
    return [later for later, origin in origins if origin and origin.fate == Fate.REGRESSION]


def _fate_beside_closed(db: Connection, closed: Issue, since: int, by: str) -> Fate:
    if was_rejected(closed):
        return Fate.REJECTED
    if (closed.time("closed_at") or 0) >= since:
        return Fate.FIXED
    return Fate.REPEATED if discoveries.is_regression_from(db, closed.id, by) else Fate.REGRESSION
