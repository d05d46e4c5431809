"""What agents reported finding, and what became of each finding."""

from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from storage.database import Connection


class Fate(StrEnum):
    FILED = "filed"
    REGRESSION = "regression"  # filed, and related to the closed issue that it matched
    DUPLICATE = "duplicate"  # noted on the open issue that it matched
    REJECTED = "rejected"  # matched an issue that a person turned down
    FIXED = "fixed"  # matched an issue closed since the run began
    REPEATED = "repeated"  # this issue has had it filed as a regression once already
    INTERRUPTED = "interrupted"  # its run was cut short, and the next one may report it again


@dataclass(frozen=True)
class Sighting:
    run_id: str
    position: int
    title: str
    description: str
    relation: str
    generation: int
    fate: str
    issue_id: str | None


FILING_FATES = (Fate.FILED, Fate.REGRESSION)
_COLUMNS = ", ".join(field.name for field in fields(Sighting))


def record(db: Connection, sighting: Sighting) -> None:
    db.add("discoveries", **vars(sighting))


def origin_of(db: Connection, issue_id: str) -> Sighting | None:
    """The sighting that was filed as this issue, unless a person filed it."""
    found = select(db, "issue_id = :id AND fate IN :fates", id=issue_id, fates=FILING_FATES)
    return next(iter(found), None)


def select(db: Connection, condition: str = "TRUE", /, **parameters: Any) -> list[Sighting]:
    sql = f"SELECT {_COLUMNS} FROM discoveries WHERE {condition} ORDER BY run_id, position"
    return [Sighting(*row) for row in db.stream(sql, **parameters)]
