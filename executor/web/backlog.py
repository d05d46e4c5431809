"""The first page of the backlog, under its released name."""

from executor.reports.backlog import page, states_of
from storage.database import Connection
from storage.model import Json
from storage.tracker.queries import EVERYTHING


def outline(db: Connection, limit: int) -> Json:
    """Return the unfinished issues, ready ones first, and the dependencies among them."""
    return page(db, states_of(db, EVERYTHING), EVERYTHING, text="", state=None, rows=slice(limit))
