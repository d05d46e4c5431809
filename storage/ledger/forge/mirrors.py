"""The issues that mirror a forge's.

What is known of each is kept in its `metadata`. So it travels in the issue file, and another clone
or a rebuilt database carries on from the same state.
"""

import json
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import NamedTuple, TypeGuard

from storage.codec import decode
from storage.database import Connection
from storage.model import Issue, Json
from storage.tracker import changes, metadata

KEY = "vc_forge"
READINGS_FACT = "forge readings"
_KINDS = {
    "number": int,
    "url": str,
    "labelled_at": int,
    "reopened_at": int,
    "edits": int,
    "digests": dict,
}


class Hold(StrEnum):
    """Why the forge does not want work on an issue that it once handed to us."""

    UNLABELLED = auto()
    UNTRUSTED = auto()  # labelled or reopened by someone without write access
    EDITED = auto()  # since the label, by someone else than who gave it
    CLOSED = auto()
    GONE = auto()  # deleted or moved


class Mirror(NamedTuple):
    issue: Issue  # a tombstone, if it was deleted here
    number: int
    url: str
    hold: Hold | None = None
    labelled_at: int = 0  # these two are on the forge's clock
    reopened_at: int = 0
    edits: int = 0  # how many there had been since the label, when the text was last taken
    digests: Mapping[str, str] = {}  # of each field, as last taken from the forge


class LastReading(NamedTuple):
    fingerprint: str
    at: int
    warning: str = ""  # kept so that it is given once


def of(issue: Issue) -> Mirror | None:
    """Return the issue as a mirror. Changing its `external_ref` makes it a local issue again."""
    state = _metadata(issue).get(KEY)
    if not (_is_well_formed(state) and state["url"] == issue.text("external_ref")):
        return None
    known = {name: state[name] for name in _KINDS if name in state}  # versions may differ
    return Mirror(issue, hold=Hold(state["hold"]) if state.get("hold") else None, **known)


def _is_well_formed(state: object) -> TypeGuard[Json]:
    """Anyone may have edited the issue file. Without its state, an issue is mirrored anew."""
    return (
        isinstance(state, dict)
        and all(isinstance(state[name], kind) for name, kind in _KINDS.items() if name in state)
        and state.get("hold") in (None, *Hold)
        and state.get("url", "").endswith(f"/{state.get('number')}")
    )


def every(db: Connection) -> list[Mirror]:
    return [mirror for issue in with_external_ref(db) if (mirror := of(issue))]


def with_external_ref(db: Connection) -> list[Issue]:
    """Return the issues that may have one, oldest first, deleted ones too."""
    sql = "SELECT line FROM issues WHERE line LIKE :field ORDER BY created_at, id"
    return [decode(line) for line in db.column(sql, field='%"external_ref"%')]


def find_issue(db: Connection, issue_id: str) -> Issue | None:
    """Return the issue, even a deleted one."""
    line = db.value("SELECT line FROM issues WHERE id = :id", id=issue_id)
    return decode(line) if line else None


def save(db: Connection, mirror: Mirror) -> Mirror:
    state = mirror._asdict()
    issue = state.pop("issue")
    fields = {"external_ref": mirror.url, "metadata": _metadata(issue) | {KEY: state}}
    return mirror._replace(issue=changes.edit(db, issue, **fields))


def last_readings(db: Connection) -> dict[str, LastReading]:
    """Return them by address. They only save requests, and so are not in the issue file."""
    stored: dict[str, Sequence[object]] = json.loads(metadata.get(db, READINGS_FACT) or "{}")
    return {url: LastReading._make(reading) for url, reading in stored.items()}


def save_readings(db: Connection, readings: Mapping[str, LastReading]) -> None:
    metadata.put(db, READINGS_FACT, json.dumps(readings))


def _metadata(issue: Issue) -> Json:
    found = issue.fields.get("metadata")
    return found if isinstance(found, dict) else {}
