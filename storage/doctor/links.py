"""Dependencies that lead nowhere, or in a circle. Only a person can say which one should go."""

from graphlib import CycleError, TopologicalSorter

from storage.database import Connection
from storage.doctor.findings import Finding
from storage.tracker.dependencies import BLOCKING_TYPES
from storage.tracker.readiness import unfinished

CURE = "Remove a link with `bd dep remove A B`."


def examine(db: Connection) -> list[Finding]:
    return [
        Finding("missing-targets", "Links to missing issues hold nothing up", _dangling(db), CURE),
        Finding("cycles", "Some issues wait for each other", _a_cycle(db), CURE),
    ]


def _dangling(db: Connection) -> list[str]:
    return db.column(
        """SELECT DISTINCT issue_id || ' → ' || depends_on_id FROM dependencies
           WHERE depends_on_id NOT IN (SELECT id FROM issues)
             AND depends_on_id NOT LIKE 'external:%' ORDER BY 1"""
    )


def _a_cycle(db: Connection) -> list[str]:
    graph: TopologicalSorter[str] = TopologicalSorter()
    for issue_id, target_id in db.stream(
        f"""SELECT d.issue_id, d.depends_on_id FROM dependencies d
            JOIN issues i ON i.id = d.issue_id WHERE d.type IN :kinds AND {unfinished("i")}""",
        kinds=BLOCKING_TYPES,
    ):
        graph.add(issue_id, target_id)
    try:
        graph.prepare()
    except CycleError as error:
        return [" → ".join(reversed(error.args[1]))]
    return []
