"""Rules for the scripted model, and a look into the ledger."""

import sqlite3
from contextlib import closing


def when(match, *turns):
    return {"match": match, "turns": turns}


def shell(command):
    return {"shell": command}


def read(file, line=1):
    return {"read": str(file), "line": line}


def report(summary, status="completed", *discovered):
    return {"output": {"status": status, "summary": summary, "discovered": discovered}}


def opinion(verdict, summary, **fields):
    return {"output": {"verdict": verdict, "summary": summary, **fields}}


def refusal(status, **error):
    """The header cuts short the waits of a program whose retries cannot be turned off."""
    return {"http": status, "error": error, "headers": {"retry-after-ms": "1"}}


# These go first, since the supervisor's prompts quote the issue too.
SUPERVISION = (
    when("You are assessing", opinion("proceed", "It is small", confidence=0.9, plan=["Edit it"])),
    when("You are reviewing", opinion("approve", "It does what was asked")),
)


def query(repo, sql):
    with closing(sqlite3.connect(repo.path / ".beads" / "beads.db")) as db:
        return db.execute(sql).fetchall()
