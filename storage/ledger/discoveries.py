"""What agents reported finding, and what became of each finding."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from storage.database import Connection


class Fate(StrEnum):
    FILED = "filed"
    POSSIBLE_DUPLICATE = "possible_duplicate"  # filed, and related to the issue that it resembles
    REGRESSION = "regression"  # filed, and related to the closed issue that it matched
    DUPLICATE = "duplicate"  # noted on the open issue that it matched
    REJECTED = "rejected"  # matched an issue that a person turned down
    FIXED = "fixed"  # matched an issue closed since the run began
    REPEATED = "repeated"  # this issue has had it filed as a regression once already
    OVER_LIMIT = "over_limit"
    INTERRUPTED = "interrupted"  # its run was cut short, and the next one may report it again


@dataclass(frozen=True)
class DiscoveryRow:
    run_id: str
    position: int
    title: str
    description: str
    relation: str
    generation: int
    fate: str
    issue_id: str | None
    reason: str | None = None  # the limit that it was over


FILING_FATES = (Fate.FILED, Fate.POSSIBLE_DUPLICATE, Fate.REGRESSION)
_COLUMNS = ", ".join(field.name for field in fields(DiscoveryRow))


def record(db: Connection, sighting: DiscoveryRow) -> None:
    db.add("discoveries", **vars(sighting))


def origin_of(db: Connection, issue_id: str) -> DiscoveryRow | None:
    """Return the discovery that was filed as this issue, or None if a person filed it."""
    found = select(db, "issue_id = :id AND fate IN :fates", id=issue_id, fates=FILING_FATES)
    return next(iter(found), None)


def needing_triage(db: Connection, unasked_generations: int) -> list[str]:
    """Return the issues that were filed for a person to triage, whether or not one has."""
    sql = """SELECT issue_id FROM discoveries
             WHERE fate IN :fates AND (relation = 'related' OR generation > :unasked)"""
    return db.column(sql, fates=FILING_FATES, unasked=unasked_generations)


def filed_since(db: Connection, moment: int, relation: str) -> int:
    """Count the issues of this relation filed by the runs that have ended since `moment`."""
    ended = "run_id IN (SELECT id FROM runs WHERE ended_at >= :moment)"
    condition = f"fate IN :fates AND relation = :relation AND {ended}"
    return len(select(db, condition, fates=FILING_FATES, relation=relation, moment=moment))


def latest_outcomes(db: Connection, count: int) -> dict[str, str]:
    """Return the outcomes, by run id, of the latest runs that could have filed a discovery."""
    sql = """SELECT id, outcome FROM runs WHERE outcome NOT IN ('running', 'interrupted')
             ORDER BY started_at DESC LIMIT :count"""
    return {row[0]: row[1] for row in db.rows(sql, count=count)}


def flaky_gates(db: Connection, run_id: str) -> list[str]:
    """Name the gates that this run found to be flaky."""
    sql = "SELECT DISTINCT gate FROM gate_results WHERE run_id = :id AND result = 'flaky'"
    return db.column(sql, id=run_id)


def filed_by(db: Connection, run_ids: list[str]) -> int:
    """Count the issues that these runs filed."""
    return len(select(db, "run_id IN :ids AND fate IN :fates", ids=run_ids, fates=FILING_FATES))


def is_regression_from(db: Connection, issue_id: str, source_id: str) -> bool:
    """Whether a run on the issue `source_id` filed this issue as a regression."""
    of_source = "run_id IN (SELECT id FROM runs WHERE issue_id = :source)"
    condition = f"issue_id = :id AND fate = :fate AND {of_source}"
    return bool(select(db, condition, id=issue_id, fate=Fate.REGRESSION, source=source_id))


def of_run(db: Connection, run_id: str) -> list[DiscoveryRow]:
    return select(db, "run_id = :id", id=run_id)


def over_limit(db: Connection) -> list[DiscoveryRow]:
    return select(db, "fate = :fate", fate=Fate.OVER_LIMIT)


def select(db: Connection, condition: str = "TRUE", /, **parameters: Any) -> list[DiscoveryRow]:
    sql = f"SELECT {_COLUMNS} FROM discoveries WHERE {condition} ORDER BY run_id, position"
    return [DiscoveryRow(*row) for row in db.stream(sql, **parameters)]
