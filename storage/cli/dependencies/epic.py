"""`bd epic`."""

from typing import Annotated

import typer
from typer import Option

from storage.cli import replies, shapes
from storage.cli.flags import options
from storage.model import Json
from storage.tracker import epics, updates
from storage.tracker.epics import Progress

commands = typer.Typer()
epic = typer.Typer(help="See how far epics have come, and close finished ones.")
commands.add_typer(epic, name="epic")


@epic.command()
def status(
    context: typer.Context,
    eligible_only: Annotated[bool, Option("--eligible-only", help="Only finished ones.")] = False,
) -> None:
    """List the open epics, and how many of their children are closed."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        found = [it for it in epics.progress(db) if it.eligible_for_close or not eligible_only]
    replies.answer(invocation, list(map(_json, found)), list(map(_line, found)) or ["No epics."])


@epic.command()
def close_eligible(
    context: typer.Context,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list them.")] = False,
) -> None:
    """Close the epics whose children are all closed."""
    if dry_run:
        status(context, eligible_only=True)
        return
    invocation = options.invocation_of(context)
    with invocation.writing() as db:
        closed = updates.close(db, epics.finished(db), "All children completed", force=False)
    lines = replies.done("Closed", closed) or ["No epic is finished."]
    invocation.confirm({"closed": [issue.id for issue in closed], "count": len(closed)}, *lines)


def _json(progress: Progress) -> Json:
    return progress._asdict() | {
        "epic": shapes.plain(progress.epic),
        "eligible_for_close": progress.eligible_for_close,
    }


def _line(progress: Progress) -> str:
    share = f"{progress.closed_children}/{progress.total_children}"
    remark = " (ready to close)" if progress.eligible_for_close else ""
    return f"{share:>7}  {replies.named(progress.epic)}{remark}"
