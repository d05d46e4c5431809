"""Locks across machines. Each expires unless renewed, so a dead holder cannot keep one."""

from collections.abc import Collection

from storage.database import Connection


def acquire(db: Connection, name: str, holder: str, until: int) -> bool:
    free = "name = :name AND (holder = :holder OR until < :now)"
    db.run(f"DELETE FROM turns WHERE {free}", name=name, holder=holder, now=db.now())
    sql = """INSERT INTO turns (name, holder, until) VALUES (:name, :holder, :until)
             ON CONFLICT DO NOTHING"""
    return bool(db.run(sql, name=name, holder=holder, until=until))


def holder_of(db: Connection, name: str) -> str | None:
    holder: str | None = db.value("SELECT holder FROM turns WHERE name = :name", name=name)
    return holder


def renew(db: Connection, names: Collection[str], holder: str, until: int) -> None:
    if names:
        sql = "UPDATE turns SET until = :until WHERE holder = :holder AND name IN :names"
        db.run(sql, names=list(names), holder=holder, until=until)


def release(db: Connection, name: str, holder: str) -> None:
    db.run("DELETE FROM turns WHERE name = :name AND holder = :holder", name=name, holder=holder)


def release_all(db: Connection, holder: str) -> None:
    db.run("DELETE FROM turns WHERE holder = :holder", holder=holder)
