"""How syncing with the forge stands, as the database has it. This asks no server."""

from executor.project.store import Store
from storage import times
from storage.ledger.forge import health, outbox
from storage.model import Json


def forge_state(project: Store) -> Json | None:
    if not project.settings.forge:
        return None
    with project.reading() as db:
        last, unsent = health.get(db), outbox.unsent(db)
    return {
        "synced_at": last.synced_at and times.format_utc(last.synced_at),
        "problem": last.problem,
        "retry_at": times.format_utc(last.due_at) if last.problem else None,
        "unsent": unsent,
    }
