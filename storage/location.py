"""Choose the database: PostgreSQL if `VC_DATABASE_URL` is set, otherwise the tracker's SQLite."""

import os

from storage.database import Database, PlainDatabase
from storage.workspace import Workspace

VARIABLE = "VC_DATABASE_URL"
_concealed: dict[str, str] = {}


def open_database(workspace: Workspace, *, pooled: bool = False) -> Database:
    """Return the tracker's database. PostgreSQL's connections are always pooled.

    A pool repays SQLAlchemy's slow import only in a process that makes many transactions.
    """
    if shared := shared_database():
        return shared
    if not pooled:
        return PlainDatabase(workspace.database)
    from storage.engine import PooledDatabase

    return PooledDatabase(workspace.database)


def database_url() -> str | None:
    """Return the shared database's URL, if any. Never show it: it may hold a password."""
    return os.environ.get(VARIABLE, _concealed.get(VARIABLE)) or None


def shared_database() -> Database | None:
    if not (url := database_url()):
        return None
    from storage.dialects.postgres.database import SharedDatabase

    return SharedDatabase(url)


def conceal() -> None:
    """Take the URL out of the environment, so that this process keeps it and no child gets it."""
    if VARIABLE in os.environ:
        _concealed[VARIABLE] = os.environ.pop(VARIABLE)


def forget() -> None:
    """Drop the URL, so that this process and its children use SQLite."""
    conceal()
    _concealed.clear()
