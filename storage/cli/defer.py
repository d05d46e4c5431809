"""`bd defer`, `bd undefer` and `bd delete`."""

from typing import Annotated

import typer
from typer import Option

from storage.cli import options, replies
from storage.terminal import counted
from storage.tracker import graph, lookup, parse, updates

commands = typer.Typer()


@commands.command()
def defer(
    context: typer.Context,
    ids: options.Ids,
    until: Annotated[str, Option(help="When it opens again: a date, tomorrow, +2d.")] = "",
) -> None:
    """Put issues aside, until a date or `bd undefer`."""
    invocation, moment = options.invocation_of(context), parse.moment(until)
    with invocation.writing() as db:
        issues = [updates.defer(db, issue, moment) for issue in lookup.get_all(db, ids)]
    replies.confirm_issues(invocation, "Deferred", issues)


@commands.command()
def undefer(context: typer.Context, ids: options.Ids) -> None:
    """Bring deferred issues back."""
    invocation = options.invocation_of(context)
    with invocation.writing() as db:
        issues = [updates.undefer(db, issue) for issue in lookup.get_all(db, ids)]
    replies.confirm_issues(invocation, "Undeferred", issues)


@commands.command()
def delete(
    context: typer.Context,
    ids: options.Ids,
    force: Annotated[bool, Option("--force", "-f", help="Else it is only a preview.")] = False,
    reason: Annotated[str, Option("--reason", "-r")] = "delete",
) -> None:
    """Delete issues and their links. Each leaves a tombstone."""
    invocation = options.invocation_of(context)
    actor = invocation.who() if force else ""
    with invocation.writing() if force else invocation.reading() as db:
        issues = lookup.get_all(db, ids)
        edges = graph.edges_touching(db, issues)
        if force:
            updates.delete(db, issues, reason, actor=actor)
    found, links = [issue.id for issue in issues], counted(len(edges), "link")
    if force:
        invocation.confirm(
            {
                "deleted": found[0] if len(ids) == 1 else found,
                "dependencies_removed": len(edges),
                "references_updated": 0,  # other issues' text is never rewritten
            },
            *(f"✓ Deleted {replies.named(issue)}" for issue in issues),
            f"Removed {links}.",
        )
    else:
        replies.answer(
            invocation,
            {"would_delete": found, "dependencies": [edge._asdict() for edge in edges]},
            [
                *(f"Would delete {replies.named(issue)}" for issue in issues),
                f"Would remove {links}. Nothing has changed; add --force to delete.",
            ],
        )
