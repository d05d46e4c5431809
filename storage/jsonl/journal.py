"""The journal of each issue's earlier lines.

On SQLite a write enters that itself. In a shared database it only marks its rows, and whoever next
looks at a file enters the marks here, so a write costs the same however many clones there are.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from storage.database import Connection
from storage.jsonl import export
from storage.tracker.rows import KEPT_FOR

Lines = Mapping[str, str | None]  # by the issue's id; None where there was no line


def latest(db: Connection) -> int:
    return int(db.value("SELECT max(changed_at) FROM past_lines") or 0)


def has_marks(db: Connection) -> bool:
    # With LIMIT, PostgreSQL expects an early match and reads the whole table.
    return db.value("SELECT min(id) FROM issues WHERE unexported") is not None


def take_marks(db: Connection) -> Lines:
    """Clear the `unexported` marks, and return the line that each marked issue had before."""
    if not has_marks(db):
        return {}
    lines = db.mapping("SELECT id, synced_line FROM issues WHERE unexported")
    export.clear_marks(db)
    return lines


def enter(db: Connection, before: Lines) -> None:
    """Append these earlier lines. Needs the write lock, so that entries are in commit order."""
    if before:
        moment = max(db.now(), latest(db) + 1)
        entries = ((moment, issue_id, line) for issue_id, line in before.items())
        db.insert("past_lines", ("changed_at", "issue_id", "line"), entries)


def catch_up(db: Connection) -> None:
    enter(db, take_marks(db))


def lines_at(db: Connection, moment: int) -> Lines:
    """Return the lines, as of `moment`, of the issues that have changed since."""
    return db.mapping(
        "SELECT issue_id, line FROM past_lines WHERE changed_at > :moment ORDER BY changed_at DESC",
        moment=moment,
    )


def past_of(db: Connection, ids: Iterable[str]) -> dict[str, list[str]]:
    """Return each issue's earlier lines, oldest first."""
    past = defaultdict(list)
    for issue_id, line in db.stream(
        """SELECT issue_id, line FROM past_lines WHERE issue_id IN :ids AND line IS NOT NULL
           ORDER BY changed_at""",
        ids=list(ids),
    ):
        past[issue_id].append(line)
    return past


def prune(db: Connection, *, needed_from: int) -> None:
    horizon = min(needed_from, db.now() - KEPT_FOR)
    db.run("DELETE FROM past_lines WHERE changed_at < :horizon", horizon=horizon)
