"""The project that `vc` works on, in three parts, so that a function asks for the least it uses.

`Repository` is git and the settings. `Store` adds the database and the event log. `Project` adds
cancellation and what executors use to coordinate.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from executor.concurrency.cancel import CancelToken
from executor.concurrency.folder_watch import FolderWatch
from executor.concurrency.lease import Lease
from executor.concurrency.locks import Lock
from executor.concurrency.rounds import Rounds
from executor.concurrency.wakeup import Wakeup
from executor.configuration.saved_remote import with_saved_remote
from executor.configuration.secrets import withhold_forge_token
from executor.project.layout import find_layout, no_tracker
from executor.project.layout import find_root as find_root
from executor.project.store import Store
from storage import times, workspace
from storage.database import Connection
from storage.errors import NoTracker
from storage.git import Git
from storage.ledger import locks
from storage.location import open_database
from storage.lock_wait import PATIENCE_SECONDS, Holder, wait_for
from storage.model import Json
from storage.session import Session

LOCK_RETRY_SECONDS = 0.2
MOVED = """\
{root} was moved, renamed or deleted while vc ran. In its new place, `vc execute` or `vc cleanup` \
saves the unfinished work and removes the sandboxes."""


@dataclass(frozen=True)
class Project(Store):
    stop: CancelToken = field(default_factory=CancelToken)
    lease: Lease = field(default_factory=Lease)
    queue_bell: Wakeup = field(default_factory=Wakeup)
    tracker_bell: Wakeup = field(default_factory=Wakeup)
    syncs: Rounds = field(default_factory=Rounds)  # with the forge, if there is one
    warned_of: set[str] = field(default_factory=set)

    @contextmanager
    def distributed_lock(self, name: Lock) -> Iterator[None]:
        """Hold a lock against every executor, on this machine and on others."""
        with self.lock(name), self._database_lock(name) if self.is_shared else nullcontext():
            yield

    @contextmanager
    def _database_lock(self, name: Lock) -> Iterator[None]:
        def take() -> bool:
            with self.writing() as db:
                if locks.acquire(db, name, self.executor_id, self.lease_end(db)):
                    return True
            self.stop.sleep(LOCK_RETRY_SECONDS)
            return False

        def holders() -> list[Holder]:
            with self.reading() as db:
                return [Holder(f"executor {locks.holder_of(db, name)}")]

        # A silent holder loses the lock with its lease, so this outlasts any but a busy one.
        wait_for(f"the shared lock {name}", take, holders, self.settings.lease + PATIENCE_SECONDS)
        self.lease.locks.add(name)
        try:
            yield
        finally:
            self.lease.locks.remove(name)
            with self.writing() as db:
                locks.release(db, name, self.executor_id)

    def still_holds_lock(self, db: Connection, name: Lock) -> bool:
        return not self.is_shared or locks.holder_of(db, name) == self.executor_id

    def lease_end(self, db: Connection) -> int:
        """Return when a lease that is taken or renewed now ends, on the database's clock."""
        return db.now() + int(self.settings.lease * times.SECOND)

    def registration(self, db: Connection) -> Json:
        """Return the columns of the executor's row that other executors read."""
        return {"clone": self.clone, "lease_until": self.lease_end(db) if self.is_shared else None}


def open_project(
    flags: Json | None = None, start: Path = Path(), *, pooled: bool = False
) -> Project:
    """Open the project that contains `start`, with `flags` overriding its `vc.toml`.

    Long-lived processes pass `pooled`, to use SQLAlchemy's connection pool.
    """
    layout = find_layout(start)
    root, settings = layout.root, layout.settings(flags)
    if settings.forge:
        withhold_forge_token()
    try:
        tracker = workspace.find_workspace(str(start))
    except NoTracker:
        raise no_tracker(root) from None
    session = Session(tracker, open_database(tracker, pooled=pooled))
    with session.reading() as db:
        settings = with_saved_remote(db, settings)
    git_dir = Path(workspace.common_git_dir(str(root)))
    anchor = FolderWatch(git_dir, MOVED.format(root=root))
    return Project(
        root,
        git_dir,
        Git(root, common_dir=git_dir),
        settings,
        session,
        anchor=anchor,
        folder=layout.folder,
        layout_warnings=layout.warnings,
    )
