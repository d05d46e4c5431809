"""Running the user's `notify` command when a person is needed or the executor stops."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from executor.concurrency.cancel import CancelToken
from executor.configuration.durations import format_duration
from executor.errors import ENVIRONMENT_FAULTS
from executor.process import running
from executor.process.output import end_of
from executor.project import Project
from executor.project.repository import Repository
from executor.project.store import Store
from executor.sandbox.sandbox import shell
from storage.ledger.events import Event, EventKind

KINDS = (EventKind.NEEDS_HUMAN, EventKind.STOPPED)


@contextmanager
def notifying(project: Project) -> Iterator[None]:
    """Send events to the command in order, on one thread, so that a slow one delays no run."""
    with ThreadPoolExecutor(1, "notify") as pool:

        def listen(event: Event) -> None:
            if project.settings.notify and event.kind in KINDS:
                pool.submit(_notify, project, project.settings.notify, event)

        project.listeners.append(listen)
        try:
            yield
        finally:
            project.listeners.remove(listen)


def _notify(project: Store, command: str, event: Event) -> None:
    try:
        if problem := _run(project, command, event):
            project.warn(f"The `notify` command of vc.toml {problem}")
    except ENVIRONMENT_FAULTS as fault:
        project.publish_unstored(EventKind.WARNING, f"Cannot run the `notify` command. {fault}")


def _run(project: Repository, command: str, event: Event) -> str | None:
    limit = project.settings.notify_timeout
    with TemporaryDirectory(prefix="vc-notify-") as folder:
        stdin, log = Path(folder, "event.json"), Path(folder, "output.log")
        stdin.write_text(json.dumps(event.as_json()) + "\n")
        call = running.Command(shell(command), project.root, os.environ, log, limit, stdin=stdin)
        ended = running.run(call, CancelToken())  # it must run even when the executor is stopping
        if ended.cut:
            return f"was ended after {format_duration(limit)}, which is `notify_timeout`."
        if ended.status:
            return f"exited with status {ended.status}. {end_of(log, 500)}".strip()
    return None
