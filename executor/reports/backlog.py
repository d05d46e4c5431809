"""The backlog, a page at a time: each issue's state, and what it waits for."""

from collections import Counter
from collections.abc import Sequence

from executor.backlog import NEEDS_HUMAN, NO_AUTO_CLAIM, ids_in_order, with_reasons
from storage.database import Connection
from storage.ledger import claimable, holds
from storage.model import CLOSED, PINNED, Issue, Json
from storage.tracker import lookup, readiness, search
from storage.tracker.queries import EVERYTHING, ORDERS, Filter, labelled

READY = "ready"
FINISHED = (CLOSED, PINNED)
_STATE_UNLESS_READY = f"""CASE
    WHEN i.status IN {FINISHED} THEN i.status
    WHEN {labelled(NEEDS_HUMAN)} THEN 'needs_you'
    WHEN i.status != 'open' THEN i.status
    WHEN {labelled(NO_AUTO_CLAIM)} THEN 'proposed'
    ELSE 'waiting' END"""
_ORDER = f"CASE WHEN i.status = 'closed' THEN i.closed_at ELSE 0 END DESC, {ORDERS['priority']}"


class KeptStates:
    """Every issue's state, found anew only after a change: an open page asks every few seconds."""

    def __init__(self) -> None:
        self._kept: tuple[object, dict[str, str]] = (None, {})

    def current(self, db: Connection) -> dict[str, str]:
        """The change log must have been started."""
        kept, stamp = self._kept, claimable.stamp(db)
        if kept[0] != stamp:
            kept = self._kept = (stamp, states_of(db, EVERYTHING))
        return kept[1]


def page(
    db: Connection,
    states: dict[str, str],
    keep: Filter,
    *,
    text: str,
    state: str | None,
    rows: slice,
) -> Json:
    """Return some of the issues in one state, or of the unfinished ones, and their links.

    `states` has every issue. With `text` the best matches come first,
    and the search index must be up to date.
    """
    if text.strip():
        states = {it: states[it] for it in search.matching_ids(db, text, keep, 0)}
    elif keep != EVERYTHING:
        condition, parameters = keep.as_sql(db)
        kept = set(db.column(f"SELECT i.id FROM issues i WHERE {condition}", **parameters))
        states = {it: its_state for it, its_state in states.items() if it in kept}
    wanted = {state} if state else set(states.values()) - set(FINISHED)
    chosen = [issue_id for issue_id, its_state in states.items() if its_state in wanted]
    found = lookup.find_all(db, chosen[rows])
    issues = [found[issue_id] for issue_id in chosen[rows] if issue_id in found]
    return {
        "total": len(chosen),
        "counts": Counter(states.values()),
        "issues": entries(db, issues, states),
        "edges": edges_among(issues),
    }


def states_of(db: Connection, keep: Filter) -> dict[str, str]:
    """Map ids to states: the ready issues first, in the order in which they will be taken."""
    ready = ids_in_order(db, keep)
    # To the executor, naming an issue or its epic lifts a hold. Looking at them must not.
    held = holds.nearest_of_each(db, ready, EVERYTHING) if keep.ids or keep.under else {}
    states = {issue_id: READY for issue_id in ready if issue_id not in held}
    condition, parameters = keep.as_sql(db)
    sql = f"""SELECT i.id, {_STATE_UNLESS_READY} FROM issues i
              WHERE {lookup.EXISTS} AND {condition} ORDER BY {_ORDER}"""
    for issue_id, state in db.stream(sql, **parameters):
        states.setdefault(issue_id, state)
    return states


def entries(db: Connection, issues: Sequence[Issue], states: dict[str, str]) -> list[Json]:
    left = [issue for issue in issues if states[issue.id] not in (READY, *FINISHED)]
    reasons = {issue.id: why for issue, why in with_reasons(db, left, EVERYTHING)}
    awaited = _awaited(db, [issue.id for issue in left])
    return [
        {
            "id": issue.id,
            "title": issue.title,
            "priority": issue.priority,
            "type": issue.type,
            "labels": issue.labels,
            "state": states[issue.id],
            "why": reasons.get(issue.id),
            "waits_for": awaited.get(issue.id, []),
        }
        for issue in issues
    ]


def edges_among(issues: Sequence[Issue]) -> list[Json]:
    ids = {issue.id for issue in issues}
    return [
        {"issue": issue.id, "depends_on": edge["depends_on_id"], "type": edge["type"]}
        for issue in issues
        for edge in issue.dependencies
        if edge["depends_on_id"] in ids
    ]


def _awaited(db: Connection, ids: list[str]) -> dict[str, list[str]]:
    """Map each issue to its blockers, or else to the ancestors that hold it back."""
    ancestors = {
        issue_id: list(dict.fromkeys(hold.ancestor for hold in found if hold.ancestor))
        for issue_id, found in holds.of_each(db, ids, EVERYTHING).items()
    }
    return ancestors | {issue.id: by for issue, by in readiness.blocked(db, Filter(ids=ids))}
