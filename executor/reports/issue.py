"""One issue: all that `bd show` has, its state, and the issues around it."""

from collections.abc import Callable, Iterator
from itertools import chain, islice, zip_longest

from executor.reports import backlog
from storage.database import Connection
from storage.model import Issue, Json
from storage.tracker import link_types, lookup, relations
from storage.tracker.queries import Filter
from storage.tracker.relations import Detail, Link

MOST_DRAWN = 30


def issue_report(db: Connection, issue_id: str) -> Json:
    [detail] = relations.details(db, [lookup.get(db, issue_id)])
    issue = detail.issue
    near = _neighbourhood(db, detail)
    drawn = near[:MOST_DRAWN]
    linked = [link.issue for link in (*detail.dependencies, *detail.dependents)]
    states = backlog.states_of(db, Filter(ids=[it.id for it in (*drawn, *linked)]))

    def brief(other: Issue) -> Json:
        return {"id": other.id, "title": other.title, "state": states[other.id]}

    def listed(links: list[Link]) -> list[Json]:
        in_order = sorted(links, key=lambda it: _urgency(it.issue))
        return [brief(it.issue) | {"link": it.kind} for it in in_order]

    [entry] = backlog.entries(db, [issue], states)
    return entry | {
        "fields": issue.fields,
        "dependencies": listed(detail.dependencies),
        "dependents": listed(detail.dependents),
        "graph": {
            "issues": [brief(it) for it in drawn],
            "edges": [it for it in backlog.edges_among(drawn) if _is_drawn(it, issue)],
            "is_cut": len(near) > len(drawn),
        },
    }


def _neighbourhood(db: Connection, centre: Detail) -> list[Issue]:
    """Return the issue, its links, and what comes before and after it, nearest first."""
    before = _steps(db, centre, lambda it: it.dependencies)
    after = _steps(db, centre, lambda it: it.dependents)
    near = {centre.issue.id: centre.issue}
    for step in islice(zip_longest(before, after, fillvalue=list[Issue]()), MOST_DRAWN):
        near |= {it.id: it for it in sorted(chain(*step), key=_urgency)}
        if len(near) > MOST_DRAWN:
            break
    return list(near.values())


def _urgency(issue: Issue) -> tuple[bool, int, str]:
    return issue.status in backlog.FINISHED, issue.priority, issue.text("created_at")


def _steps(
    db: Connection, centre: Detail, links_of: Callable[[Detail], list[Link]]
) -> Iterator[list[Issue]]:
    """Yield the issues one link away, then two, and so on along the links that order work."""
    links = links_of(centre)
    yield [link.issue for link in links]
    while step := list({it.issue.id: it.issue for it in links if _orders(it.kind)}.values()):
        links = [it for each in relations.details(db, step) for it in links_of(each)]
        yield [link.issue for link in links if _orders(link.kind)]


def _is_drawn(edge: Json, centre: Issue) -> bool:
    return _orders(edge["type"]) or centre.id in (edge["issue"], edge["depends_on"])


def _orders(kind: str) -> bool:
    return link_types.intended(kind) in link_types.ORDERING
