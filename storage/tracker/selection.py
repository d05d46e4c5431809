"""Turn the flags of `bd list`, `bd ready` and `bd blocked` into queries."""

import re
import sys
from collections.abc import Callable, Sequence

from storage import model, times
from storage.database import Connection
from storage.light_typing import NamedTuple
from storage.model import Issue, fold
from storage.tracker import lookup, parse, queries, readiness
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
    tests: Sequence[Callable[[Issue], bool]] = ()  # the rarer filters
    only_ready: bool = False
    include_deferred: bool = False


class Page(NamedTuple):
    issues: list[Issue]
    has_more: bool


def listed(db: Connection, asked: Selection) -> Page:
    """Answer `bd list`. Closed and pinned issues appear only if asked for, by status or by id."""
    is_plain = not (parse.words(asked.status) or asked.everything or parse.words(asked.ids))
    order = list_order(asked)
    limit = _limit(asked, 0 if asked.everything else LIST_LIMIT)
    first = (order, limit + 1) if limit and not asked.only_ready else None
    keep = as_filter(db, asked, [model.CLOSED, model.PINNED] if is_plain else None, first)
    find = readiness.ready if asked.only_ready else queries.matching
    return page_of(find(db, keep, order=order, limit=limit and limit + 1), limit)


def list_order(asked: Selection) -> str:
    order = parse.choice("sort", asked.sort, LIST_ORDERS)
    return _reversed(order) if asked.reverse else order


def ready(db: Connection, asked: Selection) -> Page:
    recent_first = f"CASE WHEN i.created_at >= {times.now() - RECENT} THEN i.priority ELSE 5 END"
    orders = ORDERS | {"hybrid": f"{recent_first}, {ORDERS['oldest']}"}
    order = parse.choice("sort", asked.sort, orders)
    keep, limit = _below_parent(db, asked), _limit(asked, READY_LIMIT)
    now = sys.maxsize if asked.include_deferred else None  # at the end of time, none is deferred
    issues = readiness.ready(db, keep, order=order, limit=limit and limit + 1, now=now)
    return page_of(issues, limit)


def blocked(db: Connection, asked: Selection) -> list[tuple[Issue, list[str]]]:
    return readiness.blocked(db, _below_parent(db, asked))


def stale(db: Connection, asked: Selection, since: int) -> list[Issue]:
    """Return the issues that have not changed since then, the longest first."""
    keep = as_filter(db, asked, None if asked.status else [model.CLOSED])
    where, order, limit = "i.updated_at < :since", "i.updated_at, i.id", _limit(asked, LIST_LIMIT)
    return queries.matching(db, keep, where=where, order=order, limit=limit, since=since)


def as_filter(
    db: Connection,
    asked: Selection,
    hidden: Sequence[str] | None = None,
    first: tuple[str, int] | None = None,
) -> Filter:
    """Build the filter of `list`, `search` and `count`. It keeps all but the `hidden` statuses."""
    keep = Filter(children_of=_parent(db, asked), not_statuses=hidden)
    statuses = [model.keyword(word) for word in parse.words(asked.status)]
    if statuses and "all" not in statuses:
        from storage.tracker import vocabulary  # a read without --status does not pay for this

        keep = keep._replace(statuses=[vocabulary.STATUS.check(db, word) for word in statuses])
    return _filter(db, asked, keep, first)


def _below_parent(db: Connection, asked: Selection) -> Filter:
    finished = [model.CLOSED] if asked.tests else None  # spares the tests most issues
    return _filter(db, asked, Filter(under=_parent(db, asked), not_statuses=finished))


def _filter(
    db: Connection, asked: Selection, keep: Filter, first: tuple[str, int] | None = None
) -> Filter:
    ids, title = parse.words(asked.ids), fold(asked.title or "")
    assignees = queries.spellings(db, "assignee", [asked.assignee] if asked.assignee else [])
    keep = keep._replace(
        ids=[*ids, *map(fold, ids)] or None,
        types=parse.types(asked.kind) or None,
        priority=None if asked.priority is None else parse.priority(asked.priority),
        assignees=[""] if asked.unassigned else next(iter(assignees), None),
        label_groups=queries.spellings(db, "label", parse.words(asked.labels)),
        any_labels=parse.words(asked.any_labels) or None,
    )
    if not title:
        return queries.narrowed(db, keep, asked.tests, first)
    # The database rules most titles out, by characters that `title_key` folds as `fold` does.
    keep = keep._replace(title=max(re.findall("[a-hj-z0-9]+", title), key=len, default=None))
    return queries.narrowed(
        db, keep, [lambda issue: title in fold(issue.title), *asked.tests], first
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
