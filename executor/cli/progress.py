"""What `vc execute` prints."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.table import Column, Table
from rich.text import Text

from storage import times
from storage.cli.display import cell, show, table, text, wraps
from storage.ledger.events import Event
from storage.model import Json
from storage.terminal import counted, one_line, printable

CLOCK = "%H:%M:%S "
QUIET = "stage"  # the kind of event that only the live view and JSON show
STYLES = {"run_started": "bold", "needs_human": "bold yellow", "warning": "yellow"}
STYLES |= {"discovery": "cyan", "accepted": "green", "stopped": "bold"}
OUTCOME_STYLES = {"landed": "green", "already_done": "green", "failed": "red", "held": "yellow"}
LIMITS = {
    "max_cost": "${:g} in all",
    "max_run_cost": "${:g} a run",
    "max_daily_cost": "${:g} a day",
    "max_missions": "{} missions",
    "until": "until {}",
    "workers": "workers {}",
    "gate_jobs": "gate jobs {}",
    "max_attempts": "attempts {}",
    "repairs": "repairs {}",
    "timeout": "{} a call",
    "idle_timeout": "{} idle",
}


def print_line(event: Event) -> None:
    if event.kind == QUIET:
        return
    with ignoring_broken_pipe():
        if wraps(sys.stdout):
            show(line_of(event))
        else:  # laying out a table costs a worker more than recording the event did
            sys.stdout.write(_plain_line(event))


def _plain_line(event: Event) -> str:
    start = times.format_local(event.at, CLOCK) + (
        f"{one_line(event.issue_id)} " if event.issue_id else ""
    )
    return start + printable(event.message).replace("\n", "\n" + " " * len(start)) + "\n"


def line_of(event: Event) -> Table:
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


def show_arrangements(plan: Json) -> None:
    behind = plan["base_behind_upstream"]
    stale = f", which is {counted(behind, 'commit')} behind its upstream" if behind else ""
    remote = f" on {plan['remote']}" if plan["remote"] else ""
    rows = [
        *(("Agent", _role(plan, name, billing)) for name, billing in plan["billing"].items()),
        *(("Gate", gate) for gate in plan["gates"] or ["none: work lands unverified"]),
        *([("Set-up", plan["setup"])] if plan["setup"] else []),
        ("Target", f"{plan['target']}{remote}, following {plan['base']}{stale}"),
        ("Limits", ", ".join(LIMITS[name].format(limit) for name, limit in plan["limits"].items())),
        *(("Note", notice) for notice in plan["notices"]),
    ]
    show(table(("", ""), [(cell(name, "dim"), value) for name, value in rows], header=False), "")


def _role(plan: Json, name: str, billing: str) -> str:
    supervising = " (supervising)" if name == plan["supervisor"] else ""
    return f"{name}{supervising}; billing: {billing}"


def show_preview(plan: Json) -> None:
    show_arrangements(plan)
    order = [(it["id"], f"P{it['priority']}", it["agent"], it["title"]) for it in plan["issues"]]
    show(text(f"Would take {counted(len(order), 'issue')}, in this order", "bold"))
    if order:
        show(table(("ID", "Pri", "Agent", "Title"), order))
    if skipped := [(it["id"], f"{it['reason']}: {it['title']}") for it in plan["skipped"]]:
        show("", text(f"Would skip {len(skipped)} for now", "bold"), table(("ID", "Why"), skipped))


@contextmanager
def ignoring_broken_pipe() -> Iterator[None]:
    """A closed terminal or pipe must not cut a run short. Every event is in the ledger too."""
    try:
        yield
    except (OSError, SystemExit):  # rich turns a broken pipe into an exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
