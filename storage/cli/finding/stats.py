"""`bd stats`."""

from typing import Annotated

import typer
from typer import Option

from storage.cli.flags import options
from storage.terminal import write_json
from storage.tracker import selection
from storage.tracker.selection import Selection
from storage.tracker.stats import summary
from storage.tracker.subset_stats import summary_of

commands = typer.Typer()


@commands.command()
@commands.command("status", hidden=True)
def stats(
    context: typer.Context,
    assigned: Annotated[bool, Option("--assigned", help="Only yours.")] = False,
    always_so: Annotated[bool, Option("--all", "--no-activity", hidden=True)] = False,
) -> None:
    """Count the issues."""
    invocation = options.invocation_of(context)
    yours = Selection(assignee=invocation.who()) if assigned else None
    with invocation.reading() as db:
        figures = summary_of(db, selection.as_filter(db, yours)) if yours else summary(db)
    if invocation.json:
        write_json({"summary": figures._asdict()})
    else:
        from storage.cli.views import show_summary  # only drawing pays for rich

        show_summary(figures)
