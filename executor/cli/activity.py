"""`vc activity`."""

import json
import time
from typing import Annotated

import typer

from executor.cli import progress
from executor.cli.options import LOOK_SECONDS, AsJson, Follow
from executor.project import open_project
from storage.cli.display import show
from storage.cli.invocation import MAX_LIMIT
from storage.ledger import events
from storage.terminal import write_json
from storage.tracker import lookup


def activity(
    follow: Follow = False,
    issue: Annotated[str | None, typer.Option(metavar="ID", help="Only this issue's.")] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Only this kind. Repeatable.")] = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=1, max=MAX_LIMIT, help="How many to show.")
    ] = 50,
    as_json: AsJson = False,
) -> None:
    """Show the latest events of all executors. As JSON, an array; with -f, one event a line."""
    project = open_project()
    with project.reading() as db:
        issue_id = lookup.get(db, issue).id if issue else None
        page = events.recent(db, issue_id=issue_id, kinds=kind, limit=limit)
    if as_json and not follow:
        write_json([event.as_json() for event in page])
        return
    if not (page or follow):
        show("No such event is on record." if issue or kind else "Nothing has happened yet.")
    last = 0
    while True:
        for event in page:
            if as_json:
                print(json.dumps(event.as_json()))
            elif kind or event.kind != progress.QUIET:
                show(progress.line_of(event))
            last = event.id or last
        if not follow:
            return
        time.sleep(LOOK_SECONDS)
        with project.reading() as db:
            page = events.after(db, last, issue_id=issue_id, kinds=kind)
