"""Load the issues linked to a set of issues, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence

from storage.database import Connection
from storage.light_typing import NamedTuple
from storage.model import Issue
from storage.tracker import lookup


class Link(NamedTuple):
    kind: str
    issue: Issue


class Detail(NamedTuple):
    """An issue and its neighbours. An edge to a missing issue has no link."""

    issue: Issue
    dependencies: list[Link]
    dependents: list[Link]


def details(db: Connection, issues: Sequence[Issue]) -> list[Detail]:
    outgoing = [
        (issue.id, edge["type"], edge["depends_on_id"])
        for issue in issues
        for edge in issue.dependencies
    ]
    incoming = db.rows(
        """SELECT depends_on_id, type, issue_id FROM dependencies
           WHERE depends_on_id IN :ids ORDER BY issue_id, type""",
        ids=[issue.id for issue in issues],
    )
    neighbours = lookup.find_all(db, {other for _, _, other in (*outgoing, *incoming)})
    dependencies, dependents = _links(outgoing, neighbours), _links(incoming, neighbours)
    return [Detail(issue, dependencies[issue.id], dependents[issue.id]) for issue in issues]


def waiting_counts(db: Connection, issues: Sequence[Issue]) -> dict[str, int]:
    """Count the issues that each of these blocks. One that blocks none is left out."""
    counts = db.stream(
        f"""SELECT d.depends_on_id, count(*) FROM dependencies d JOIN issues i ON i.id = d.issue_id
            WHERE d.depends_on_id IN :ids AND d.type = 'blocks' AND {lookup.EXISTS}
            GROUP BY d.depends_on_id""",
        ids=[issue.id for issue in issues],
    )
    return {row[0]: row[1] for row in counts}


def _links(edges: Sequence[Sequence[str]], neighbours: dict[str, Issue]) -> dict[str, list[Link]]:
    links = defaultdict(list)
    for own, kind, other in edges:
        if other in neighbours:
            links[own].append(Link(kind, neighbours[other]))
    return links
