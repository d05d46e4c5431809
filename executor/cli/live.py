"""Watching the work: a live view on a terminal, and signs of life anywhere else."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.table import Column, Table
from rich.text import Text

from executor.cli import progress
from executor.cli.formatting import dollars
from executor.configuration.durations import format_duration
from executor.errors import ENVIRONMENT_FAULTS
from executor.project import Project
from executor.reports.status import status
from storage.cli.display import cell, console
from storage.ledger.events import Event, EventKind
from storage.model import Json
from storage.terminal import counted
from storage.tracker.queries import EVERYTHING, Filter

REDRAW_SECONDS = 0.5
SIGN_OF_LIFE_SECONDS = 30.0
BAR_WIDTH = 12
ROWS_AROUND_THE_WORKERS = 6
STAGE_STYLES = {"work": "cyan", "repair": "yellow", "gates": "magenta", "landing": "green"}
QUEUE_STYLES = {"passed": "green", "failed": "red"}


@contextmanager
def watching(project: Project, scope: Filter) -> Iterator[None]:
    screen = console()
    # FORCE_COLOR makes rich take a pipe for a terminal.
    if screen.file.isatty() and screen.is_interactive:
        with _live_view(project, scope, screen):
            yield
    else:
        with plain_lines(project, scope):
            yield


@contextmanager
def plain_lines(project: Project, scope: Filter = EVERYTHING) -> Iterator[None]:
    project.listeners.append(progress.print_line)
    with _looking(project, scope, SIGN_OF_LIFE_SECONDS, _give_signs_of_life):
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
        with _looking(project, scope, REDRAW_SECONDS, redraw):
            yield
    finally:
        with progress.ignoring_broken_pipe():
            live.stop()


@contextmanager
def _looking(
    project: Project, scope: Filter, seconds: float, show: Callable[[Json], None]
) -> Iterator[None]:
    """Show the status every so often while there is work. With none, sleep until an event."""
    news, over = threading.Event(), threading.Event()

    def look() -> None:
        while news.wait() and not over.wait(seconds):
            news.clear()
            try:
                now = status(project, scope, project.executor_id)
            except ENVIRONMENT_FAULTS as fault:
                project.publish(
                    project.event(EventKind.WARNING, f"Cannot show the status. {fault}")
                )
                over.wait(SIGN_OF_LIFE_SECONDS)
                continue
            show(now)
            if _tasks(now) or over.is_set():  # the last wake-up may have been cleared above
                news.set()

    project.listeners.append(lambda _: news.set())
    looker = threading.Thread(target=look, name="watching", daemon=True)
    looker.start()
    try:
        yield
    finally:
        over.set()
        news.set()
        looker.join(SIGN_OF_LIFE_SECONDS)


def _give_signs_of_life(now: Json) -> None:
    for task in _tasks(now):
        if task["step_seconds"] > SIGN_OF_LIFE_SECONDS / 3:
            words = f"Still in {task['stage']} after {format_duration(task['step_seconds'])}"
            message = ": ".join(filter(None, [words, task["last_action"]]))
            progress.print_line(Event("waiting", message, issue_id=task["issue"]))


def _tasks(now: Json) -> list[Json]:
    as_a_worker = {"issue": "baseline", "title": "before any change", "cost_usd": None}
    baselines = [it | as_a_worker | {"seconds": it["step_seconds"]} for it in now["baselines"]]
    return [*baselines, *now["workers"]]


def view(now: Json, height: int, stopping: bool) -> RenderableType:
    if not (tasks := _tasks(now)):
        return Group()
    shown = tasks[: max(1, height - ROWS_AROUND_THE_WORKERS)]
    notes = [
        *([Text(f"and {len(tasks) - len(shown)} more", "dim")] if tasks != shown else []),
        *([_queue(now["queue"])] if now["queue"] else []),
        Text("Stopping, and saving the work.", "yellow") if stopping else _overall(now["progress"]),
    ]
    lines = Table.grid(Column(no_wrap=True))
    for note in notes:
        lines.add_row(note)
    return Group(Text(), _workers(shown), lines)


def _workers(tasks: list[Json]) -> Table:
    grid = Table(
        Column("Issue", no_wrap=True, max_width=24),
        Column("Title", no_wrap=True, ratio=2),
        Column("Stage", no_wrap=True, width=7),
        Column("Time", no_wrap=True, width=6, justify="right"),
        Column("Cost", no_wrap=True, width=7, justify="right"),
        Column("Last action", no_wrap=True, ratio=3),
        box=None,
        pad_edge=False,
        expand=True,
        header_style="dim",
    )
    for task in tasks:
        grid.add_row(
            cell(task["issue"], "bold"),
            cell(task["title"]),
            cell(task["stage"], STAGE_STYLES.get(task["stage"], "")),
            cell(format_duration(task["seconds"])),
            cell("-" if task["cost_usd"] is None else dollars(task["cost_usd"])),
            cell(task["last_action"] or "", "dim"),
        )
    return grid


def _queue(places: list[Json]) -> Text:
    names = (cell(place["issue"], QUEUE_STYLES.get(place["stage"], "")) for place in places)
    return Text.assemble((f"Merge queue ({len(places)}): ", "dim"), Text(", ").join(names))


def _overall(counts: Json) -> Text:
    total = sum(counts[part] for part in ("closed", "running", "open", "parked"))
    filled = BAR_WIDTH * counts["closed"] // max(1, total)
    figures = [
        f"{counts['closed']} of {total} closed",
        f"{counts['running']} running",
        counts["failed_runs"] and counted(counts["failed_runs"], "failed run"),
        counts["parked"] and f"{counts['parked']} for you",
        counts["cost_usd"] and dollars(counts["cost_usd"]),
    ]
    bar = ("#" * filled, "green"), ("-" * (BAR_WIDTH - filled), "dim")
    return Text.assemble("[", *bar, "] ", ", ".join(filter(None, figures)))
