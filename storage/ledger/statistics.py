"""The queries behind `vc metrics`."""

import json

from storage.database import Connection
from storage.ledger.discoveries import FILING_FATES


def filing_times(db: Connection, since: int) -> list[int]:
    """Return, for each discovery filed by a run that started since then, when that run ended."""
    return db.column(
        """SELECT r.ended_at FROM discoveries d JOIN runs r ON r.id = d.run_id
           WHERE d.fate IN :fates AND r.started_at >= :since AND r.ended_at IS NOT NULL""",
        fates=FILING_FATES,
        since=since,
    )


def repaired_run_ids(db: Connection) -> set[str]:
    return set(db.column("SELECT run_id FROM agent_calls WHERE phase = 'repair'"))


def issue_creation_times(db: Connection) -> dict[str, int]:
    """Return when each issue that has had a run was created."""
    sql = "SELECT id, created_at FROM issues WHERE id IN (SELECT issue_id FROM runs)"
    return {row[0]: row[1] for row in db.stream(sql)}


def time_by_stage(db: Connection, since: int) -> list[tuple[str, int, float]]:
    """Return each stage with its number of calls or gate runs and their seconds, slowest first."""
    rows = db.rows(
        """SELECT stage, count(*), sum(seconds) FROM (
               SELECT phase AS stage, seconds, at FROM agent_calls
               UNION ALL
               SELECT CASE WHEN run_id IS NULL THEN 'baseline' ELSE 'gates' END, seconds, at
               FROM gate_results) AS steps
           WHERE at >= :since GROUP BY stage ORDER BY 3 DESC, 1""",
        since=since,
    )
    return [(stage, count, seconds) for stage, count, seconds in rows]


def assessed_confidences(db: Connection) -> list[tuple[str, float]]:
    """Return the run id and the confidence of each assessment that said to proceed."""
    sql = "SELECT run_id, answer FROM opinions WHERE phase = 'assess' AND verdict = 'proceed'"
    return [(run_id, json.loads(answer)["confidence"]) for run_id, answer in db.rows(sql)]
