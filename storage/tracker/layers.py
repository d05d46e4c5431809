"""Gather linked issues, and put them in the order in which they can be done."""

from collections.abc import Iterator, Sequence

from storage.database import Connection
from storage.model import Issue
from storage.tracker import relations
from storage.tracker.link_types import BLOCKING


def linked_to(db: Connection, root: Issue) -> list[Issue]:
    """Return the issue, then all that links of any type and direction lead to."""
    found, level = {root.id: root}, [root]
    while level:
        details = relations.details(db, level)
        links = (link for it in details for link in (*it.dependencies, *it.dependents))
        new = {issue.id: issue for _, issue in links if issue.id not in found}
        found |= new
        level = list(new.values())
    return list(found.values())


def components(issues: Sequence[Issue]) -> Iterator[list[Issue]]:
    """Split the issues into the groups that their links join."""
    left = {issue.id: issue for issue in issues}
    neighbours: dict[str, list[str]] = {issue.id: [] for issue in issues}
    for issue in issues:
        for target in (it["depends_on_id"] for it in issue.dependencies):
            if target in left:
                neighbours[issue.id].append(target)
                neighbours[target].append(issue.id)
    for issue in issues:
        if issue.id in left:
            group = [left.pop(issue.id)]
            for member in group:  # which grows meanwhile
                group += (left.pop(it) for it in neighbours[member.id] if it in left)
            yield group


def blockers_among(issues: Sequence[Issue]) -> dict[str, list[str]]:
    ids = {issue.id for issue in issues}
    return {
        issue.id: [it for kind in BLOCKING for it in issue.depends_on(kind) if it in ids]
        for issue in issues
    }


def layered(issues: Sequence[Issue]) -> list[list[Issue]]:
    """Put each issue in the layer after its last blocker's. What a cycle holds up comes last."""
    blockers, done = blockers_among(issues), set[str]()
    layers, left = [], list(issues)
    while left:
        layers.append([it for it in left if done.issuperset(blockers[it.id])] or left)
        done.update(issue.id for issue in layers[-1])
        left = [issue for issue in left if issue.id not in done]
    return layers
