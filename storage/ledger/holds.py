"""What keeps the executor away from an issue: anything set to stop work, on it or on an ancestor.

This is stricter than `bd ready`, which keeps to Beads' rules: here a hold passes down to any depth.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from storage.database import Connection
from storage.ledger.lineage import Hold, Kind, Lineage
from storage.model import PARENT_CHILD
from storage.tracker import link_types
from storage.tracker.queries import EVERYTHING, Filter
from storage.tracker.readiness import unfinished

__all__ = ["Hold", "Kind", "of_each", "on"]


def on(db: Connection, issue_id: str) -> list[Hold]:
    return of_each(db, [issue_id], EVERYTHING).get(issue_id, [])


def of_each(db: Connection, ids: Sequence[str], scope: Filter) -> dict[str, list[Hold]]:
    """The holds on those of these issues that have any. Their own status is left to the caller."""
    lineage, children = Lineage(db, ids), _open_children(db, ids)
    found = {it: [*_along(lineage, it, scope), *children.get(it, ())] for it in ids}
    return {issue_id: holds for issue_id, holds in found.items() if holds}


def _along(lineage: Lineage, issue_id: str, scope: Filter) -> Iterator[Hold]:
    for holder in (issue_id, *lineage.ancestors(issue_id)):
        is_own = holder == issue_id
        for kind, state in lineage.holds.get(holder, ()):
            if kind is Kind.UNTRIAGED and _is_asked_for(lineage, issue_id, holder, scope):
                continue
            if not is_own:
                yield Hold(kind, f"under {holder}, which is {state}")
            elif kind is not Kind.STATUS:
                yield Hold(kind, state)


def _is_asked_for(lineage: Lineage, issue_id: str, holder: str, scope: Filter) -> bool:
    """To name an issue, or the epic that has the label, is to triage it."""
    is_lifted = holder != issue_id and issue_id in lineage.auto_claimed
    return bool(scope.ids) or holder in (scope.under or ()) or is_lifted


def _open_children(db: Connection, ids: Sequence[str]) -> dict[str, list[Hold]]:
    found = defaultdict(list)
    for parent, spelled, child in db.stream(
        f"""SELECT d.depends_on_id, d.type, child.id FROM dependencies d CROSS JOIN issues child
            WHERE d.depends_on_id IN :ids AND child.id = d.issue_id AND {unfinished("child")}""",
        ids=ids,
    ):
        if link_types.intended(spelled) == PARENT_CHILD:
            found[parent].append(Hold(Kind.WAIT, f"waiting for its child {child}"))
    return found
