"""Feed each search index the issues that have changed since its last update.

The indexes are caches outside the declared schema, in tables named `search_*`. Each is built on
first use and brought up to date before each later one, so that a tracker without them pays nothing.
"""

from collections.abc import Callable, Sequence

from storage import dialects
from storage.codec import decode
from storage.database import Connection, Database
from storage.model import Issue
from storage.tracker import metadata

BATCH = 5000
_CHANGED = """SELECT log.turn, i.line FROM search_log log CROSS JOIN issues i
              WHERE i.id = log.id AND log.turn > :position ORDER BY log.turn LIMIT :size"""


def catch_up(
    database: Database,
    name: str,
    tables: Sequence[str],
    index: Callable[[Connection, list[Issue]], None],
) -> None:
    """Call `index` with the issues changed since last time. Takes the write lock only if needed."""
    with database.transaction(write=False) as db:
        if _is_logging(db) and metadata.get(db, name) == _last_position(db):
            return
    with database.transaction(write=True) as db:
        for statement in (*tables, *_to_start_logging(db)):
            db.run(statement)
        position = int(metadata.get(db, name) or 0)
        while batch := db.rows(_CHANGED, position=position, size=BATCH):
            index(db, [decode(line) for _, line in batch])
            position = batch[-1][0]
        metadata.put(db, name, _last_position(db))


def start(database: Database) -> None:
    """Begin to log changes. Takes the write lock only if needed."""
    with database.transaction(write=False) as db:
        if _is_logging(db):
            return
    with database.transaction(write=True) as db:
        for statement in _to_start_logging(db):
            db.run(statement)


def stamp(db: Connection) -> int:
    """Return a number that grows whenever an issue is written. The log must have been started.

    It is a sum, since claims run side by side and may commit out of turn.
    """
    return int(db.value("SELECT coalesce(sum(turn), 0) FROM search_log"))


def _to_start_logging(db: Connection) -> Sequence[str]:
    # Every change to an issue inserts its row anew. If a migration drops the trigger, restart.
    return () if _is_logging(db) else dialects.of(db).START_LOGGING


def _is_logging(db: Connection) -> bool:
    return bool(db.value(dialects.of(db).IS_LOGGING))


def _last_position(db: Connection) -> str:
    return str(db.value("SELECT coalesce(max(turn), 0) FROM search_log"))
