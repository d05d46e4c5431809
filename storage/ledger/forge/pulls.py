"""Queries on the runs whose work goes into pull requests.

A run's `pull_request` names a branch until its work has been pushed, and is an address after that.
"""

from collections.abc import Sequence
from itertools import takewhile

from storage.database import Connection
from storage.ledger import runs
from storage.ledger.runs import AWAITING_MERGE, Run

_IS_PUSHED = "pull_request LIKE '%://%'"
_IS_OPEN = f"""{_IS_PUSHED} AND commit_id IS NULL AND NOT parked AND NOT EXISTS (
    SELECT 1 FROM runs later WHERE later.issue_id = runs.issue_id AND later.attempt > runs.attempt
      AND (later.{_IS_PUSHED} OR later.commit_id IS NOT NULL))"""
_IS_WANTED = "issue_id IN (SELECT id FROM issues WHERE status IN ('open', 'blocked'))"


def is_pushed(run: Run) -> bool:
    return "://" in (run.pull_request or "")


def number_of(run: Run) -> int:
    """Return the number of a pushed run's pull request."""
    return int(str(run.pull_request).rpartition("/")[2])


def last_pushed(history: Sequence[Run]) -> Run | None:
    """Return the last of an issue's runs that went into a pull request, unless that was merged."""
    undelivered = takewhile(lambda run: not run.commit_id, reversed(history))
    return next(filter(is_pushed, undelivered), None)


def open_runs(db: Connection, issue_id: str | None = None) -> list[Run]:
    """Return the latest run of each pull request that is not known to be merged or closed.

    The run awaits the merge, or it was sent back and a revision is to follow.
    """
    if issue_id:
        return runs.select(db, f"issue_id = :id AND {_IS_OPEN}", id=issue_id)
    return runs.select(db, _IS_OPEN)


def given_up(db: Connection, urls: Sequence[str]) -> list[Run]:
    """Return the runs that were parked with these pull requests, if no work has begun since."""
    is_last = """NOT EXISTS (SELECT 1 FROM runs later WHERE later.issue_id = runs.issue_id
        AND later.attempt > runs.attempt AND later.outcome != 'interrupted')"""
    where = f"pull_request IN :urls AND parked AND commit_id IS NULL AND {is_last}"
    return runs.select(db, where, urls=list(urls))


def to_push(db: Connection, clone: str) -> list[Run]:
    """Return the runs whose work is in this clone, is still wanted, and has yet to be pushed."""
    here = "executor_id IN (SELECT id FROM executors WHERE clone = :clone OR clone IS NULL)"
    due = f"{AWAITING_MERGE} AND NOT {_IS_PUSHED} AND {_IS_WANTED} AND {here}"
    return runs.select(db, due, clone=clone)


def closed_unpushed(db: Connection, since: int) -> list[Run]:
    """Return the runs with no known pull request whose issues were closed since that time."""
    closed = "EXISTS (SELECT 1 FROM issues i WHERE i.id = runs.issue_id AND i.closed_at >= :since)"
    return runs.select(db, f"{AWAITING_MERGE} AND NOT {_IS_PUSHED} AND {closed}", since=since)


def issues_counted(db: Connection) -> set[str]:
    """Return the issues that have an open pull request, or work that is on its way to one."""
    coming = f"outcome = 'running' OR {AWAITING_MERGE} AND NOT {_IS_PUSHED} AND {_IS_WANTED}"
    return set(db.column(f"SELECT issue_id FROM runs WHERE {coming} OR {_IS_OPEN}"))
