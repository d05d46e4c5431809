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
    """The sighting that was filed as this issue, unless a person filed it."""
    found = select(db, "issue_id = :id AND fate IN :fates", id=issue_id, fates=FILING_FATES)
    return next(iter(found), None)


def filed_since(db: Connection, moment: int, relation: str) -> int:
    """By the runs that have ended since then."""
    ended = "run_id IN (SELECT id FROM runs WHERE ended_at >= :moment)"
    condition = f"fate IN :fates AND relation = :relation AND {ended}"
    return len(select(db, condition, fates=FILING_FATES, relation=relation, moment=moment))


def select(db: Connection, condition: str = "TRUE", /, **parameters: Any) -> list[DiscoveryRow]:
    sql = f"SELECT {_COLUMNS} FROM discoveries WHERE {condition} ORDER BY run_id, position"
    return [DiscoveryRow(*row) for row in db.stream(sql, **parameters)]
