"""Parse the database's URL, so that everything but its password can be shown."""

import re
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from storage.errors import DatabaseUnavailable
from storage.location import VARIABLE

# Stricter than libpq, which takes the rest of a password with a bare @ or / for the host's name.
_URL = re.compile(r"postgres(ql)?://([^@/?]*@)?[^@]*")
_PORTS = re.compile(r"[0-9,]*")
MALFORMED = (
    f"{VARIABLE} is not a URL like postgresql://USER:PASSWORD@HOST:5432/DATABASE. Correct it; "
    "within a name or a password, write @ / ? & % as %40 %2F %3F %26 %25."
)


class Address:
    def __init__(self, url: str) -> None:
        self.parts = _parts(url)

    def __repr__(self) -> str:
        marks = {"user": "{}@", "host": "{}", "port": ":{}", "dbname": "/{}"}
        shown = (mark.format(self.parts[key]) for key, mark in marks.items() if key in self.parts)
        return f"postgresql://{''.join(shown)}"


def _parts(url: str) -> dict[str, Any]:
    with suppress(psycopg.ProgrammingError, UnicodeError):  # these quote the URL, password and all
        if _URL.fullmatch(url):
            parts: dict[str, Any] = conninfo_to_dict(url)
            if _PORTS.fullmatch(parts.get("port", "")):
                return parts
    raise DatabaseUnavailable(MALFORMED)
