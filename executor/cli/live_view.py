"""The layout of the live view: the workers, the merge queue and overall progress."""

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from executor.cli.formatting import dollars
from executor.configuration.durations import format_duration
from storage.cli.display import cell
from storage.ledger.events import RunStage
from storage.ledger.queue import Stage
from storage.model import Json
from storage.terminal import counted

BAR_WIDTH = 12
ROWS_AROUND_THE_WORKERS = 6
STAGE_STYLES = {
    RunStage.WORK: "cyan",
    RunStage.REPAIR: "yellow",
    RunStage.GATES: "magenta",
    RunStage.LANDING: "green",
}
QUEUE_STYLES = {Stage.PASSED: "green", Stage.FAILED: "red"}


def view(now: Json, height: int, stopping: bool) -> RenderableType:
    """Lay out a status in at most `height` rows."""
    if not (tasks := active_tasks(now)):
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


def active_tasks(now: Json) -> list[Json]:
    """Return the baseline checks and the workers of a status, all in a worker's shape."""
    as_a_worker = {"issue": "baseline", "title": "before any change", "cost_usd": None}
    baselines = [it | as_a_worker | {"seconds": it["step_seconds"]} for it in now["baselines"]]
    return [*baselines, *now["workers"]]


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
            cell(dollars(task["cost_usd"])),
            cell(task["last_action"] or "", "dim"),
        )
    return grid


def _queue(entries: list[Json]) -> Text:
    names = (cell(entry["issue"], QUEUE_STYLES.get(entry["stage"], "")) for entry in entries)
    return Text.assemble((f"Merge queue ({len(entries)}): ", "dim"), Text(", ").join(names))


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
