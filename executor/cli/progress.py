"""Print events as they happen, as text or as JSON."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.table import Column, Table
from rich.text import Text

from storage import times
from storage.cli.display import cell, show, text, wraps
from storage.ledger.events import Event, EventKind
from storage.terminal import one_line, printable

CLOCK = "%H:%M:%S "
QUIET = EventKind.STAGE  # only the live view and JSON show these
STYLES: dict[str, str] = {
    EventKind.RUN_STARTED: "bold",
    EventKind.NEEDS_HUMAN: "bold yellow",
    EventKind.WARNING: "yellow",
    EventKind.DISCOVERY: "cyan",
    EventKind.ACCEPTED: "green",
    EventKind.STOPPED: "bold",
}
OUTCOME_STYLES = {"landed": "green", "already_done": "green", "failed": "red", "held": "yellow"}


def print_line(event: Event) -> None:
    if event.kind == QUIET:
        return
    with ignoring_broken_pipe():
        if wraps(sys.stdout):
            show(line_of(event))
        else:  # laying out a table costs a worker more than recording the event did
            sys.stdout.write(_plain_line(event))


def _plain_line(event: Event) -> str:
    issue = f"{one_line(event.issue_id)} " if event.issue_id else ""
    start = times.format_local(event.at, CLOCK) + issue
    return start + printable(event.message).replace("\n", "\n" + " " * len(start)) + "\n"


def line_of(event: Event) -> Table:
    """Lay out an event so that its message wraps beside the time and the issue."""
    style = OUTCOME_STYLES.get(event.data.get("outcome", "")) or STYLES.get(event.kind, "")
    start = Text(times.format_local(event.at, CLOCK), "dim")
    if event.issue_id:
        start += cell(event.issue_id, "bold") + Text(" ")
    line = Table.grid(Column(no_wrap=True), Column(overflow="fold"))
    line.add_row(start, text(event.message, style))
    return line


def print_json(event: Event) -> None:
    with ignoring_broken_pipe():
        sys.stdout.write(json.dumps(event.as_json()) + "\n")


@contextmanager
def ignoring_broken_pipe() -> Iterator[None]:
    """Discard output once stdout has closed, so that runs go on. The ledger has every event."""
    try:
        yield
    except (OSError, SystemExit):  # rich turns a broken pipe into an exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
