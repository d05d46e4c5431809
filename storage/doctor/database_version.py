"""Ask the database for its version."""

from storage import supported
from storage.database import Connection


def database_version(db: Connection) -> tuple[str, str | None]:
    """Return the database's name, as `supported.OLDEST` has it, and its version."""
    if db.is_shared:
        return "PostgreSQL", supported.version_in(db.value("SHOW server_version"))
    return "SQLite", supported.version_in(db.value("SELECT sqlite_version()"))
