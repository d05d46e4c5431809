"""The repository that `vc` works on: its settings, its git, its tracker and its journal."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from executor.anchor import Anchor
from executor.bell import Bell
from executor.config import load_settings
from executor.errors import UsageError
from executor.lease import Lease
from executor.settings import Settings
from executor.stopping import Stop
from executor.venue import at_the_usual_venue
from storage import supported, times, workspace
from storage.database import Connection
from storage.errors import NoTracker
from storage.files import locked
from storage.git import Git, user_settings
from storage.ledger import events, turns
from storage.ledger.events import Event
from storage.ledger.runs import Run
from storage.model import Json
from storage.pool import open_database
from storage.refs import HEADS, OURS, REMOTES
from storage.session import Session
from storage.terminal import well_formed
from storage.tracker.ids import random_digits
from storage.waiting import PATIENCE_SECONDS, Holder, wait_for

TURN_SECONDS = 0.2
MOVED = """\
{root} was moved, renamed or deleted while vc ran. In its new place, `vc execute` or `vc cleanup` \
saves the unfinished work and removes the sandboxes."""


@dataclass(frozen=True)
class Project:
    root: Path
    git_dir: Path
    git: Git
    settings: Settings
    session: Session
    executor_id: str = field(default_factory=lambda: random_digits(6))
    listeners: list[Callable[[Event], None]] = field(default_factory=list)
    stop: Stop = field(default_factory=Stop)
    lease: Lease = field(default_factory=Lease)
    queue_bell: Bell = field(default_factory=Bell)
    tracker_bell: Bell = field(default_factory=Bell)
    warned_of: set[str] = field(default_factory=set)
    anchor: Anchor | None = None

    @property
    def clone(self) -> str:
        return self.session.workspace.clone

    @property
    def is_shared(self) -> bool:
        """Whether other machines may be using the database."""
        return self.session.database.is_shared

    @property
    def state(self) -> Path:
        """Locks and records, where every worktree finds them and `git clean` does not."""
        self.require_in_place()  # whoever asks may go on to make it
        return self.git_dir / "vc"

    @property
    def user(self) -> str:
        return user_settings(str(self.root)).get("user.name", "user")

    def require_in_place(self) -> None:
        """Raise if the project's folder was moved or deleted since it was opened."""
        if self.anchor:
            self.anchor.check()

    def users_refs(self) -> dict[str, str]:
        """All but those that our own work moves."""
        refs = {
            ref: it for ref, it in self.git.refs().items() if not ref.startswith((OURS, REMOTES))
        }
        refs.pop(HEADS + self.settings.into, None)
        return refs

    def logs(self, name: str) -> Path:
        self.require_in_place()
        folder = Path(self.session.workspace.logs, name)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def lock(self, name: str) -> AbstractContextManager[None]:
        return locked(self.state / f"{name}.lock")

    @contextmanager
    def turn(self, name: str) -> Iterator[None]:
        """Like `lock`, over all machines."""
        with self.lock(name), self._turn_among_machines(name) if self.is_shared else nullcontext():
            yield

    @contextmanager
    def _turn_among_machines(self, name: str) -> Iterator[None]:
        def take() -> bool:
            with self.writing() as db:
                if turns.take(db, name, self.executor_id, self.lease_end(db)):
                    return True
            self.stop.sleep(TURN_SECONDS)
            return False

        def holders() -> list[Holder]:
            with self.reading() as db:
                return [Holder(f"executor {turns.holder_of(db, name)}")]

        # A silent holder loses the turn with its lease, so this outlasts any but a busy one.
        wait_for(f"the turn to {name}", take, holders, self.settings.lease + PATIENCE_SECONDS)
        self.lease.turns.add(name)
        try:
            yield
        finally:
            self.lease.turns.remove(name)
            with self.writing() as db:
                turns.give_back(db, name, self.executor_id)

    def still_has_turn(self, db: Connection, name: str) -> bool:
        return not self.is_shared or turns.holder_of(db, name) == self.executor_id

    def lease_end(self, db: Connection) -> int:
        """On the database's clock, for a lease that is taken or renewed now."""
        return db.now() + int(self.settings.lease * times.SECOND)

    def whereabouts(self, db: Connection) -> Json:
        """What an executor's row tells the others."""
        return {"clone": self.clone, "lease_until": self.lease_end(db) if self.is_shared else None}

    def reading(self) -> AbstractContextManager[Connection]:
        self.require_in_place()
        return self.session.database.transaction(write=False)

    def writing(self) -> AbstractContextManager[Connection]:
        """Write to the database alone. The loop brings the issue file up to date."""
        self.require_in_place()
        return self.session.database.transaction(write=True)

    def disconnect(self) -> None:
        """Close the pool's connections, which must not cross a fork. The next use opens anew."""
        self.session.database.close()

    def event(
        self,
        kind: str,
        message: str,
        run: Run | None = None,
        *,
        issue_id: str | None = None,
        **data: Any,
    ) -> Event:
        run_id, issue_id = (run.id, run.issue_id) if run else (None, issue_id)
        return Event(kind, well_formed(message), self.executor_id, run_id, issue_id, data)

    def note(self, kind: str, message: str, run: Run | None = None, **data: Any) -> None:
        """Record an event, and tell whoever is listening."""
        event = self.event(kind, message, run, **data)
        with self.writing() as db:
            events.record(db, event)
        self.announce(event)

    def announce(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)


def open_project(flags: Json | None = None, start: Path = Path()) -> Project:
    root = find_root(start)
    settings = load_settings(root, flags)
    try:
        tracker = workspace.find_workspace(str(start))
    except NoTracker:
        raise UsageError("This repository has no tracker yet. Make one with `vc init`.") from None
    session = Session(tracker, open_database(tracker))
    with session.reading() as db:
        settings = at_the_usual_venue(db, settings)
    git_dir = Path(workspace.common_git_dir(str(root)))
    anchor = Anchor(git_dir, MOVED.format(root=root))
    return Project(root, git_dir, Git(root), settings, session, anchor=anchor)


def logs_of_executor(executor_id: str) -> str:
    """The folder's name, for one in the background."""
    return f"executor-{executor_id}"


def find_root(start: Path = Path()) -> Path:
    checkout = workspace.enclosing_checkout(str(start))
    if checkout is None:
        raise UsageError(
            f"{start.resolve()} is not in a git repository. Go to one, or make one with `git init`."
        )
    return Path(workspace.main_checkout(checkout))


def require_usable_git(git: Git) -> None:
    supported.require("git", git("version"), UsageError)
    if not git("rev-list", "--max-count=1", "--single-worktree", "--all"):
        raise UsageError("This repository has no commit yet. Make the first with `git commit`.")
    for role in ("AUTHOR", "COMMITTER"):
        if git.attempt("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT").status != 0:
            raise UsageError(
                "git has no identity to commit with. Set one: `git config user.name 'Your Name'` "
                "and `git config user.email you@example.com`."
            )
