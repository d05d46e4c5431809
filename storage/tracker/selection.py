"""Turn the flags of `bd list`, `bd ready` and `bd blocked` into queries."""

from collections.abc import Sequence

from storage import model, times
from storage.database import Connection
from storage.light_typing import NamedTuple
from storage.model import Issue
from storage.tracker import lookup, parse, queries, readiness, vocabulary
from storage.tracker.queries import ORDERS, Filter

LIST_LIMIT = 50
READY_LIMIT = 100
RECENT = 2 * times.DAY
# Times put the latest first.
LIST_ORDERS = ORDERS | {
    "created": "i.created_at DESC, i.id",
    "updated": "i.updated_at DESC, i.id",
    "closed": "i.closed_at IS NULL, i.closed_at DESC, i.id",
    "status": "i.status, i.id",
    "id": "i.id",
    "title": "i.title_key, i.id",
    "type": "i.issue_type, i.id",
    "assignee": "i.assignee, i.id",
}


class Selection(NamedTuple):
    """The flags as they were typed. A limit of 0 is no limit."""

    status: Sequence[str] | None = None
    kind: Sequence[str] | None = None
    priority: str | None = None
    assignee: str | None = None
    unassigned: bool = False
    labels: Sequence[str] | None = None
    any_labels: Sequence[str] | None = None
    title: str | None = None
    ids: Sequence[str] | None = None
    parent: str | None = None
    everything: bool = False
    sort: str = "priority"
    reverse: bool = False
    limit: int | None = None


class Page(NamedTuple):
    issues: list[Issue]
    has_more: bool


def listed(db: Connection, asked: Selection) -> Page:
    """Answer `bd list`. Closed and pinned issues appear only if asked for, by status or by id."""
    keep = as_filter(db, asked)
    if not (parse.words(asked.status) or asked.everything or keep.ids):
        keep = keep._replace(not_statuses=[model.CLOSED, model.PINNED])
    order = parse.choice("sort", asked.sort, LIST_ORDERS)
    limit = _limit(asked, 0 if asked.everything else LIST_LIMIT)
    order = _reversed(order) if asked.reverse else order
    return page_of(queries.matching(db, keep, order=order, limit=limit and limit + 1), limit)


def ready(db: Connection, asked: Selection) -> Page:
    recent_first = f"CASE WHEN i.created_at >= {times.now() - RECENT} THEN i.priority ELSE 5 END"
    orders = ORDERS | {"hybrid": f"{recent_first}, {ORDERS['oldest']}"}
    order = parse.choice("sort", asked.sort, orders)
    keep = _filter(asked)._replace(under=_parent(db, asked))
    limit = _limit(asked, READY_LIMIT)
    return page_of(readiness.ready(db, keep, order=order, limit=limit and limit + 1), limit)


def blocked(db: Connection, asked: Selection) -> list[tuple[Issue, list[str]]]:
    return readiness.blocked(db, _filter(asked)._replace(under=_parent(db, asked)))


def as_filter(db: Connection, asked: Selection) -> Filter:
    """Build the filter of `list`, `search` and `count`. By default it keeps every status."""
    keep = _filter(asked)._replace(children_of=_parent(db, asked))
    statuses = [model.keyword(word) for word in parse.words(asked.status)]
    if statuses and "all" not in statuses:
        return keep._replace(statuses=[vocabulary.STATUS.check(db, word) for word in statuses])
    return keep


def _filter(asked: Selection) -> Filter:
    return Filter(
        ids=parse.words(asked.ids) or None,
        types=[model.keyword(word) for word in parse.words(asked.kind)] or None,
        priority=None if asked.priority is None else parse.priority(asked.priority),
        assignee="" if asked.unassigned else asked.assignee or None,
        labels=parse.words(asked.labels) or None,
        any_labels=parse.words(asked.any_labels) or None,
        title=asked.title or None,
    )


def _parent(db: Connection, asked: Selection) -> list[str] | None:
    return [lookup.get(db, asked.parent).id] if asked.parent else None


def _limit(asked: Selection, default: int) -> int:
    return default if asked.limit is None else asked.limit


def page_of(issues: list[Issue], limit: int) -> Page:
    return Page(issues[: limit or None], has_more=0 < limit < len(issues))


def _reversed(order: str) -> str:
    terms = order.split(", ")
    return ", ".join(
        term.removesuffix(" DESC") if term.endswith(" DESC") else f"{term} DESC" for term in terms
    )
