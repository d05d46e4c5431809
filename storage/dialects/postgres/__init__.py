"""PostgreSQL, the database that several machines share. It needs psycopg, an extra."""

from storage.errors import DatabaseUnavailable
from storage.location import VARIABLE

try:
    import psycopg  # noqa: F401
except ImportError as error:
    raise DatabaseUnavailable(
        f"{VARIABLE} is set, but PostgreSQL's driver, psycopg, cannot be loaded. Install vc with "
        "its `postgres` extra (in its checkout: pipx install --force '.[postgres]', or the same "
        "with uv tool or pip), or unset the variable."
    ) from error
