"""What an undo or an executor was asked to work on, for other processes to read."""

import json

from storage.database import Connection
from storage.ledger import runs
from storage.ledger.runs import Run
from storage.tracker import metadata
from storage.tracker.queries import Filter


def record_revert(db: Connection, undo_id: str, landing_id: str) -> None:
    metadata.put(db, f"reverts {undo_id}", landing_id)


def reverted_by(db: Connection, undo: Run) -> Run | None:
    """Return the landing that the run reverts. Earlier versions always took the latest."""
    named = metadata.get(db, f"reverts {undo.id}")
    return runs.get(db, named) if named else runs.standing_landing(db, undo.issue_id)


def record_scope(db: Connection, executor_id: str, scope: Filter) -> None:
    if scope.ids or scope.any_labels:
        chosen = {"ids": scope.ids, "any_labels": scope.any_labels}
        metadata.put(db, f"scope {executor_id}", json.dumps(chosen, default=list))


def scope_of(db: Connection, executor_id: str) -> Filter:
    return Filter(**json.loads(metadata.get(db, f"scope {executor_id}") or "{}"))
