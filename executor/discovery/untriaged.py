"""The issues that vc filed and may not claim until a person has triaged them."""

from typing import NamedTuple

from executor.backlog import ACTOR, NO_AUTO_CLAIM
from executor.discovery.filing import POSSIBLE_DUPLICATE
from storage.database import Connection
from storage.model import DISCOVERED_FROM, OPEN, PARENT_CHILD, RELATED, Issue, Json
from storage.tracker import queries
from storage.tracker.queries import Filter


class Proposal(NamedTuple):
    issue: Issue
    source: str | None
    resembles: str | None

    def as_json(self) -> Json:
        return self.issue.fields | {"source": self.source, "resembles": self.resembles}


def waiting(db: Connection) -> list[Proposal]:
    """Return the untriaged issues that vc filed. A person's own need no further decision."""
    untriaged = Filter(statuses=[OPEN], labels=[NO_AUTO_CLAIM])
    issues = queries.matching(db, untriaged, order=queries.WORK_ORDER)
    return [as_proposal(issue) for issue in issues if issue.text("created_by") == ACTOR]


def as_proposal(issue: Issue) -> Proposal:
    sources = [*issue.depends_on(DISCOVERED_FROM), *issue.depends_on(PARENT_CHILD)]
    similar = issue.depends_on(RELATED) if POSSIBLE_DUPLICATE in issue.labels else []
    return Proposal(issue, next(iter(sources), None), next(iter(similar), None))
