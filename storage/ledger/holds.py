"""Holds: whatever on an issue or on an ancestor keeps the executor from claiming it.

This is stricter than `bd ready`, which keeps to Beads' rules: here a hold passes down to any depth.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from storage.database import Connection
from storage.ledger.ancestors import Hold, Kind, Lineage
from storage.model import PARENT_CHILD
from storage.tracker import link_types, queries
from storage.tracker.hold_labels import AUTO_CLAIM
from storage.tracker.queries import EVERYTHING, Filter
from storage.tracker.readiness import unfinished

__all__ = ["Hold", "Kind", "free_in_pages", "nearest_of_each", "of_each", "on"]
FIRST_PAGE, PAGE_GROWTH = 32, 4
_NOT_BELOW_HOLDERS = f"""(NOT {queries.is_under("holders")}
    OR i.id IN (SELECT issue_id FROM labels WHERE label = '{AUTO_CLAIM}'))"""


def on(db: Connection, issue_id: str) -> list[Hold]:
    return of_each(db, [issue_id], EVERYTHING).get(issue_id, [])


def of_each(db: Connection, ids: Sequence[str], scope: Filter) -> dict[str, list[Hold]]:
    """Return the holds of each issue that has any. Its own status is left to the caller."""
    lineage = Lineage(db, ids)
    return _collect(db, ids, scope, lineage, lineage.ancestors)


def nearest_of_each(db: Connection, ids: Sequence[str], scope: Filter) -> dict[str, list[Hold]]:
    """Like `of_each`, but of the ancestors only the nearest that holds: all of them, for every
    issue, would be quadratic in the depth."""
    lineage = Lineage(db, ids)
    lasting = [it for it, own in lineage.holds.items() if {h.kind for h in own} - {Kind.UNTRIAGED}]
    unlifted = [it for it in lineage.holds if not _is_named(it, scope)]
    despite_auto_claim = lineage.nearest_of(lasting)
    otherwise = lineage.nearest_of(lasting + unlifted)

    def nearest(issue_id: str) -> list[str]:
        holders = despite_auto_claim if issue_id in lineage.auto_claimed else otherwise
        return [holders[issue_id]] if issue_id in holders else []

    return _collect(db, ids, scope, lineage, nearest)


def free_in_pages(
    db: Connection, scope: Filter, *, where: str, order: str, **parameters: Any
) -> Iterator[list[str]]:
    """Yield pages of the ids that match and have no hold, in order, so a caller can stop early.

    Once an ancestor is seen to hold, the search starts again without its descendants, which may be
    most of the tracker. So an id can come twice.
    """
    holders: set[str] = set()
    offset, size = 0, FIRST_PAGE
    while page := queries.page_of_ids(
        db,
        scope,
        where=f"{_NOT_BELOW_HOLDERS} AND {where}" if holders else where,
        order=order,
        rows=range(offset, offset + size),
        holders=list(holders),
        **parameters,
    ):
        held = nearest_of_each(db, page, scope)
        yield [issue_id for issue_id in page if issue_id not in held]
        if len(page) < size:
            return
        seen = {hold.ancestor for found in held.values() for hold in found if hold.ancestor}
        offset = offset + size if seen <= holders else 0
        holders |= seen
        size *= PAGE_GROWTH


def _collect(
    db: Connection,
    ids: Sequence[str],
    scope: Filter,
    lineage: Lineage,
    ancestors: Callable[[str], Iterable[str]],
) -> dict[str, list[Hold]]:
    children = _open_children(db, ids)
    found = {it: [*_along(lineage, it, ancestors(it), scope), *children.get(it, ())] for it in ids}
    return {issue_id: holds for issue_id, holds in found.items() if holds}


def _along(
    lineage: Lineage, issue_id: str, ancestors: Iterable[str], scope: Filter
) -> Iterator[Hold]:
    for holder in (issue_id, *ancestors):
        is_own = holder == issue_id
        for kind, state, _ in lineage.holds.get(holder, ()):
            if kind is Kind.UNTRIAGED and _is_asked_for(lineage, issue_id, holder, scope):
                continue
            if not is_own:
                yield Hold(kind, f"under {holder}, which is {state}", holder)
            elif kind is not Kind.STATUS:
                yield Hold(kind, state)


def _is_asked_for(lineage: Lineage, issue_id: str, holder: str, scope: Filter) -> bool:
    """Whether `no-auto-claim` is lifted: by naming the issue or its epic, or by `auto-claim`."""
    return _is_named(holder, scope) or (holder != issue_id and issue_id in lineage.auto_claimed)


def _is_named(holder: str, scope: Filter) -> bool:
    return bool(scope.ids) or holder in (scope.under or ())


def _open_children(db: Connection, ids: Sequence[str]) -> dict[str, list[Hold]]:
    found = defaultdict(list)
    for parent, link_type, child in db.stream(
        f"""SELECT d.depends_on_id, d.type, child.id FROM dependencies d CROSS JOIN issues child
            WHERE d.depends_on_id IN :ids AND child.id = d.issue_id AND {unfinished("child")}""",
        ids=ids,
    ):
        if link_types.intended(link_type) == PARENT_CHILD:
            found[parent].append(Hold(Kind.WAIT, f"waiting for its child {child}"))
    return found
