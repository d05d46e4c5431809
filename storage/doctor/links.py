"""Find dangling links and cycles. Only a person can say which link should go."""

from storage.database import Connection
from storage.doctor.findings import Finding
from storage.model import CLOSED
from storage.tracker import graph

CURE = "Remove a link with `bd dep remove A B`."
CUT_ALL = "`bd repair-deps --fix` removes them all."


def examine(db: Connection) -> list[Finding]:
    dangling = [" → ".join(edge) for edge in graph.orphans(db)]
    cycles = [
        " → ".join(issue.id for issue in (*cycle, cycle[0]))
        for cycle in graph.cycles(db)
        if any(issue.status != CLOSED for issue in cycle)
    ]
    return [
        Finding("missing-targets", "Links to missing issues hold nothing up", dangling, CUT_ALL),
        Finding("cycles", "Some issues wait for each other", cycles, CURE),
    ]
