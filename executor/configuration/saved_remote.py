"""Settings that leave the remote out mean the one that the target is known to live on."""

from executor.configuration.settings import Settings
from storage.database import Connection
from storage.ledger.target_remotes import get_remote

NO_REMOTE = "none"


def with_saved_remote(db: Connection, settings: Settings) -> Settings:
    if settings.remote == NO_REMOTE:
        return settings.model_copy(update={"remote": None})
    if not (usual := get_remote(db, settings.into)):
        return settings
    chosen = {"remote": settings.remote or usual.remote, "base": settings.base or usual.base}
    return settings.model_copy(update=chosen)
