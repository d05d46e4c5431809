"""The database's key-value store, and this process's count of edits."""

from storage.database import Connection


def get(db: Connection, name: str) -> str | None:
    value: str | None = db.value("SELECT value FROM facts WHERE name = :name", name=name)
    return value


def put(db: Connection, name: str, value: str) -> None:
    sql = """INSERT INTO facts (name, value) VALUES (:name, :value)
             ON CONFLICT (name) DO UPDATE SET value = excluded.value"""
    db.run(sql, name=name, value=value)


def of_clone(name: str, clone: str) -> str:
    """Return the key of a value that each clone of a shared database has for itself."""
    return f"{name}:{clone}" if clone else name


class Edits:
    """Counts this process's own writes to issues. Imports from a file do not count."""

    count = 0
