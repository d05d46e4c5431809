"""What the forge should say. A row is a wanted state, so asking for it again changes nothing."""

from enum import StrEnum, auto
from typing import NamedTuple

from storage import times
from storage.database import Connection


class Kind(StrEnum):
    COMMENT = auto()  # posted once, and edited from then on
    NOTICE = auto()  # a comment that is posted anew when it changes, since an edit notifies nobody
    PLACEHOLDER = auto()  # a comment that gives way to one from another database
    CLOSE = auto()  # close the issue
    ISSUE = auto()  # file the local issue whose id is the body


class Entry(NamedTuple):
    key: str
    number: int | None  # of the issue or pull request; None for one yet to be filed
    body: str
    kind: Kind
    refusal: str | None = None


def put(db: Connection, key: str, number: int | None, body: str, kind: Kind = Kind.COMMENT) -> None:
    """Ask for the comment with this key to read `body`, in the caller's writing transaction.

    The key is posted in the comment's marker, so it should follow from what the forge knows, such
    as `reply:12:345`. Whatever in the body is not our own words must have been made inert.
    """
    sql = """INSERT INTO forge_outbox (key, number, body, kind, due_at)
             VALUES (:key, :number, :body, :kind, :now)
             ON CONFLICT (key) DO UPDATE
             SET number = :number, body = :body, kind = :kind, due_at = :now
             WHERE forge_outbox.body != :body"""
    db.run(sql, key=key, number=number, body=body, kind=kind, now=times.now())


def bodies(db: Connection) -> dict[str, str]:
    """Return what has been asked for, sent or not, by key."""
    return {row[0]: row[1] for row in db.rows("SELECT key, body FROM forge_outbox")}


def due(db: Connection) -> list[Entry]:
    """Return what is to be sent now, oldest first, but for placeholders: they can wait."""
    sql = """SELECT key, number, body, kind, refusal FROM forge_outbox
             WHERE due_at IS NOT NULL AND (refusal IS NULL OR due_at <= :now)
             ORDER BY kind = :placeholder, due_at, key"""
    rows = db.rows(sql, now=times.now(), placeholder=Kind.PLACEHOLDER)
    return [Entry(key, number, body, Kind(kind), why) for key, number, body, kind, why in rows]


def filed(db: Connection) -> dict[str, int]:
    """Return the number that each filed issue got, by its id here."""
    sql = "SELECT body, number FROM forge_outbox WHERE kind = :kind AND number IS NOT NULL"
    return {row[0]: row[1] for row in db.rows(sql, kind=Kind.ISSUE)}


def unsent(db: Connection) -> int:
    return int(db.value("SELECT count(due_at) FROM forge_outbox"))


def mark_sent(db: Connection, entry: Entry) -> None:
    """Record it as sent, unless something else has been asked for meanwhile."""
    sql = """UPDATE forge_outbox SET due_at = NULL, refusal = NULL, number = :number
             WHERE key = :key AND body = :body AND due_at IS NOT NULL"""
    db.run(sql, key=entry.key, body=entry.body, number=entry.number)


def mark_refused(db: Connection, entry: Entry, refusal: str, retry_at: int) -> None:
    sql = "UPDATE forge_outbox SET due_at = :at, refusal = :refusal WHERE key = :key"
    db.run(sql, key=entry.key, refusal=refusal, at=retry_at)
