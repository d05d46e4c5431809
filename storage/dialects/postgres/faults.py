"""Sort PostgreSQL's errors into temporary ones and those that the user can fix."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg

from storage.dialects.postgres.address import Address
from storage.engine import drivers_own_errors
from storage.errors import DatabaseUnavailable, DatabaseUnreachable
from storage.location import VARIABLE

_GRANT = (
    "Make the user the database's owner, or grant it CONNECT, and all on a schema and its tables."
)
NO_OPTIONS = (
    f"A pooler such as PgBouncer does not pass on `options`. Take it out of {VARIABLE} and "
    "PGOPTIONS; to choose a schema, run `ALTER ROLE USER SET search_path = SCHEMA`."
)
_FROM_A_POOLER = "08P01"  # PgBouncer's code for every error of its own
# By the start of the SQLSTATE.
_TRANSIENT = ("08", "57P", "25P03", "53300")
_HINTS = {
    "25006": f"Point {VARIABLE} at the primary server.",
    "25P04": "Try again, or raise the server's transaction_timeout.",
    "3F000": _GRANT,
    "40P01": "Try again.",
    "42501": _GRANT,
    "53": "Free some disk space or memory on the server, and try again.",
    "54000": "Shorten the id, label or assignee that is this long.",
    "55P03": "Another process has held it for a minute; try again when that has ended.",
    "57014": "Try again, or raise the server's statement_timeout.",
}
# A refused connection comes with no SQLSTATE, so its message is matched.
_REFUSALS = {
    "unsupported startup parameter": NO_OPTIONS,
    "statement pooling mode": "Set the pooler's pool_mode to transaction or session.",
    "no such database": f"Add it to the pooler's [databases], or correct its name in {VARIABLE}.",
    "no such user": f"Add it to the pooler's auth_file, or correct its name in {VARIABLE}.",
    "authentication failed|no password supplied|role .* (does not exist|is not permitted)": (
        f"Check the user and the password in {VARIABLE}."
    ),
    "database .* does not exist": f"Make it with `createdb`, or correct its name in {VARIABLE}.",
    "permission denied": _GRANT,
    "pg_hba.conf": "Let this machine and user in, in the server's pg_hba.conf.",
    "invalid .*(value|argument)|bad value|unrecognized|certificate|not support SSL": (
        f"Correct the options in {VARIABLE}."
    ),
}


@contextmanager
def explained_faults(address: Address) -> Iterator[None]:
    """Add a hint to the errors that a user can fix. Any other is our bug, and is re-raised."""
    try:
        with drivers_own_errors():
            yield
    except psycopg.Error as error:
        cause = (error.diag.message_primary or str(error)).partition("\n")[0].rstrip(".")
        cause = cause.rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        if hint := _hint(error):
            raise DatabaseUnavailable(f"Cannot use {address}: {cause}. {hint}") from error
        if _is_transient(error):
            raise DatabaseUnreachable(
                f"Cannot reach {address}: {cause}. "
                "Check that the server is running and that this machine can reach it."
            ) from error
        raise


def _hint(error: psycopg.Error) -> str | None:
    if (state := error.sqlstate) and state != _FROM_A_POOLER:
        hints = (hint for start, hint in _HINTS.items() if state.startswith(start))
        return None if state.startswith(_TRANSIENT) else next(hints, None)
    return next((hint for words, hint in _REFUSALS.items() if re.search(words, str(error))), None)


def _is_transient(error: psycopg.Error) -> bool:
    if error.sqlstate:
        return error.sqlstate.startswith(_TRANSIENT)
    return isinstance(error, psycopg.OperationalError)
