"""Show work in progress: a live view on a terminal, and plain lines anywhere else."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from rich.console import Console, Group
from rich.live import Live
from rich.segment import SegmentLines

from executor.cli import progress
from executor.cli.live_view import active_tasks, view
from executor.configuration.durations import format_duration
from executor.errors import ENVIRONMENT_FAULTS
from executor.project import Project
from executor.reports.status import status
from storage.cli.display import console
from storage.ledger.events import Event, EventKind
from storage.model import Json
from storage.tracker.queries import EVERYTHING, Filter

REDRAW_SECONDS = 0.5
SIGN_OF_LIFE_SECONDS = 30.0


def watching(project: Project, scope: Filter) -> AbstractContextManager[None]:
    """Show the live view if stdout is a terminal, and plain lines if not."""
    screen = console()
    # FORCE_COLOR makes rich take a pipe for a terminal.
    if screen.file.isatty() and screen.is_interactive:
        return _live_view(project, scope, screen)
    return plain_lines(project, scope)


def unless_json(project: Project, as_json: bool) -> AbstractContextManager[None]:
    """Print events as plain lines, unless stdout is reserved for JSON."""
    return nullcontext() if as_json else plain_lines(project)


@contextmanager
def plain_lines(project: Project, scope: Filter = EVERYTHING) -> Iterator[None]:
    """Print each event, and a periodic reminder during a long step."""
    project.listeners.append(progress.print_line)
    with _polling_status(project, scope, SIGN_OF_LIFE_SECONDS, _print_slow_steps):
        yield


@contextmanager
def _live_view(project: Project, scope: Filter, screen: Console) -> Iterator[None]:
    live = Live(Group(), console=screen, auto_refresh=False, transient=True)

    def print_above(event: Event) -> None:
        if event.kind != progress.QUIET:
            with progress.ignoring_broken_pipe():
                screen.print(progress.line_of(event))

    def redraw(now: Json) -> None:
        # Laid out once, here, and not by a worker for each line that it prints.
        lines = screen.render_lines(view(now, screen.height, project.stop.requested), pad=False)
        with progress.ignoring_broken_pipe():
            live.update(SegmentLines(lines, new_lines=True), refresh=True)

    project.listeners.append(print_above)
    with progress.ignoring_broken_pipe():
        live.start()
        screen.show_cursor()  # or `kill -9` would leave the terminal without one
    try:
        with _polling_status(project, scope, REDRAW_SECONDS, redraw):
            yield
    finally:
        with progress.ignoring_broken_pipe():
            live.stop()


@contextmanager
def _polling_status(
    project: Project, scope: Filter, seconds: float, show: Callable[[Json], None]
) -> Iterator[None]:
    """Show the status periodically while there is work. When idle, sleep until an event."""
    wakeup, finished = threading.Event(), threading.Event()

    def poll() -> None:
        while wakeup.wait() and not finished.wait(seconds):
            wakeup.clear()
            try:
                now = status(project, scope, project.executor_id)
            except ENVIRONMENT_FAULTS as fault:
                project.publish_unstored(EventKind.WARNING, f"Cannot show the status. {fault}")
                finished.wait(SIGN_OF_LIFE_SECONDS)
                continue
            show(now)
            if active_tasks(now) or finished.is_set():  # we may have cleared the last wake-up
                wakeup.set()

    project.listeners.append(lambda _: wakeup.set())
    poller = threading.Thread(target=poll, name="watching", daemon=True)
    poller.start()
    try:
        yield
    finally:
        finished.set()
        wakeup.set()
        poller.join(SIGN_OF_LIFE_SECONDS)


def _print_slow_steps(now: Json) -> None:
    for task in active_tasks(now):
        if task["step_seconds"] > SIGN_OF_LIFE_SECONDS / 3:
            words = f"Still in {task['stage']} after {format_duration(task['step_seconds'])}"
            message = ": ".join(filter(None, [words, task["last_action"]]))
            progress.print_line(Event(EventKind.WAITING, message, issue_id=task["issue"]))
