"""Find likely duplicates among the issues. Only a person merges them."""

from collections import defaultdict
from typing import NamedTuple

from storage.database import Connection
from storage.model import PARENT_CHILD, TEXT_FIELDS, Issue, title_key
from storage.tracker import queries, readiness, similarity
from storage.tracker.queries import ORDERS

LIKELY = 0.5


class Group(NamedTuple):
    original: Issue  # the oldest
    copies: list[similarity.Near]


def likely_groups(
    db: Connection, threshold: float = LIKELY, keep: queries.Filter | None = None
) -> list[Group]:
    """Group similar unfinished issues, likeliest first. Each copy resembles the original itself, so
    that no chain of small differences joins unlike issues. `keep` chooses other issues."""
    where = "TRUE" if keep else readiness.unfinished("i")
    issues = queries.matching(db, keep or queries.EVERYTHING, where=where, order=ORDERS["oldest"])
    free = {issue.id for issue in issues}
    groups = []
    for issue in issues:
        if issue.id in free:
            free.remove(issue.id)
            near = [it for it in _neighbours(db, issue) if it.issue.id in free]
            if copies := [it for it in near if it.score >= threshold]:
                free -= {it.issue.id for it in copies}
                groups.append(Group(issue, copies))
    return sorted(groups, key=lambda group: -max(copy.score for copy in group.copies))


def identical_groups(db: Connection) -> list[Group]:
    """Group the unfinished issues whose status and every text are the same."""
    alike = defaultdict(list)
    for issue in readiness.unfinished_issues(db, order=ORDERS["oldest"]):
        alike[issue.status, *map(issue.text, TEXT_FIELDS)].append(issue)
    return [
        Group(original, [similarity.Near(copy, 1.0) for copy in copies])
        for original, *copies in alike.values()
        if copies
    ]


def _neighbours(db: Connection, issue: Issue) -> list[similarity.Near]:
    key = title_key(issue.title)
    namesakes = queries.matching(db, queries.Filter(title_key=key), order=ORDERS["oldest"])
    others = [
        near
        for near in similarity.nearest(db, similarity.wording_of(issue), limit=30)
        if title_key(near.issue.title) != key
        and issue.id not in near.issue.depends_on(PARENT_CHILD)
    ]
    return [*(similarity.Near(namesake, 1.0) for namesake in namesakes), *others]
