"""The repository with its database and its event log."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from executor.configuration.secrets import redact
from executor.project.repository import Repository
from storage.database import Connection
from storage.ledger import events
from storage.ledger.events import Event, EventKind
from storage.ledger.runs import Run
from storage.session import Session
from storage.terminal import well_formed
from storage.tracker.ids import random_digits


@dataclass(frozen=True)
class Store(Repository):
    session: Session
    executor_id: str = field(default_factory=lambda: random_digits(6))
    listeners: list[Callable[[Event], None]] = field(default_factory=list)

    @property
    def clone(self) -> str:
        return self.session.workspace.clone

    @property
    def is_shared(self) -> bool:
        """Whether other machines may be using the database."""
        return self.session.database.is_shared

    def logs(self, name: str) -> Path:
        """Return the log folder with this name, creating it if need be."""
        self.require_in_place()
        folder = Path(self.session.workspace.logs, name)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def reading(self) -> AbstractContextManager[Connection]:
        self.require_in_place()
        return self.session.database.transaction(write=False)

    def writing(self) -> AbstractContextManager[Connection]:
        """Open a writing transaction. The issue file is updated later, by the scheduler."""
        self.require_in_place()
        return self.session.database.transaction(write=True)

    def disconnect(self) -> None:
        """Close the pool's connections, which must not cross a fork. The next use opens anew."""
        self.session.database.close()

    def event(
        self,
        kind: EventKind,
        message: str,
        run: Run | None = None,
        *,
        issue_id: str | None = None,
        **data: Any,
    ) -> Event:
        run_id, issue_id = (run.id, run.issue_id) if run else (None, issue_id)
        return Event(kind, well_formed(redact(message)), self.executor_id, run_id, issue_id, data)

    def log_event(self, kind: EventKind, message: str, run: Run | None = None, **data: Any) -> None:
        """Store an event and publish it."""
        event = self.event(kind, message, run, **data)
        with self.writing() as db:
            events.record(db, event)
        self.publish(event)

    def warn(self, message: str, run: Run | None = None) -> None:
        self.log_event(EventKind.WARNING, message, run)

    def publish_unstored(self, kind: EventKind, message: str) -> None:
        """Publish a new event without the database, which may be what has failed."""
        self.publish(self.event(kind, message))

    def publish(self, event: Event) -> None:
        """Pass an event to the listeners without storing it."""
        for listener in self.listeners:
            listener(event)


def logs_of_executor(executor_id: str) -> str:
    """Return the name of a background executor's log folder."""
    return f"executor-{executor_id}"
