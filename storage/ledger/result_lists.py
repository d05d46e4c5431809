"""The tests that a gate reported on a tree. It is a cache: a list that is gone is made again."""

from typing import NamedTuple

from storage import times
from storage.database import Connection

MOST_KEPT = 300  # only the newest trees become parents


class ListRow(NamedTuple):
    packed: str
    is_green: bool


def get(db: Connection, tree: str, gate: str) -> ListRow | None:
    sql = "SELECT packed, is_green FROM result_lists WHERE tree = :tree AND gate = :gate"
    rows = db.rows(sql, tree=tree, gate=gate)
    return ListRow(rows[0][0], bool(rows[0][1])) if rows else None


def put(db: Connection, tree: str, gate: str, row: ListRow) -> None:
    """Store a list. That of a failed gate, which may be partial, never replaces a green one."""
    sql = """INSERT INTO result_lists (tree, gate, at, is_green, packed)
              VALUES (:tree, :gate, :at, :is_green, :packed)
              ON CONFLICT (tree, gate) DO UPDATE
              SET at = excluded.at, is_green = excluded.is_green, packed = excluded.packed
              WHERE excluded.is_green OR NOT result_lists.is_green"""
    db.run(sql, tree=tree, gate=gate, at=times.now(), **row._asdict())
    oldest = "SELECT at FROM result_lists ORDER BY at DESC LIMIT 1 OFFSET :most"
    db.run(f"DELETE FROM result_lists WHERE at <= ({oldest})", most=MOST_KEPT)


def carry_over(db: Connection, gate: str, old_tree: str, new_tree: str) -> None:
    """Give a tree the list of another, which the gate cannot tell from it."""
    if row := get(db, old_tree, gate):
        put(db, new_tree, gate, row)


def expire(db: Connection, before: int) -> None:
    db.run("DELETE FROM result_lists WHERE at < :before", before=before)
