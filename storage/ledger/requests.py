"""Requests to pause or stop, which executors poll about twice a second."""

from collections.abc import Collection
from enum import StrEnum, auto
from typing import NamedTuple

from storage import times
from storage.database import Connection

EVERYONE = "*"


class Ask(StrEnum):
    PAUSE = auto()  # of everyone, until it is withdrawn
    STOP = auto()  # of an executor or a run
    FINISH = auto()  # of an executor: start nothing more, and end


class Request(NamedTuple):
    kind: str
    subject: str
    person: str
    at: int


def make(db: Connection, kind: Ask, subject: str, person: str) -> None:
    db.run(
        """INSERT INTO requests (subject, kind, person, at) VALUES (:subject, :kind, :person, :at)
           ON CONFLICT DO NOTHING""",
        **Request(kind, subject, person, times.now())._asdict(),
    )


def withdraw(db: Connection, kind: Ask, subject: str) -> None:
    db.run("DELETE FROM requests WHERE subject = :id AND kind = :kind", id=subject, kind=kind)


def of(db: Connection, subjects: Collection[str]) -> list[Request]:
    sql = "SELECT kind, subject, person, at FROM requests WHERE subject IN :ids ORDER BY at"
    return [Request(*row) for row in db.rows(sql, ids=list(subjects))]


def find(db: Connection, kind: Ask, subject: str) -> Request | None:
    return next((request for request in of(db, [subject]) if request.kind == kind), None)
