"""Defaulting `remote` and `base` to those that the target was last used with."""

from executor.configuration.settings import Settings
from storage.database import Connection
from storage.ledger.target_remotes import get_remote

NO_REMOTE = "none"


def with_saved_remote(db: Connection, settings: Settings) -> Settings:
    if settings.remote == NO_REMOTE:
        return settings.model_copy(update={"remote": None})
    if not (saved := get_remote(db, settings.into)):
        return settings
    chosen = {"remote": settings.remote or saved.remote, "base": settings.base or saved.base}
    return settings.model_copy(update=chosen)
