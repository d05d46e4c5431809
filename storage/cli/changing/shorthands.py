"""Beads' short ways to say `bd create` and `bd update`: `q`, `assign`, `priority` and `tag`."""

from typing import Annotated

import typer
from typer import Argument

from storage.cli import new_issues, replies, shapes, writes
from storage.cli.flags import options

commands = typer.Typer()


@commands.command("q")
def quick(
    context: typer.Context,
    words: Annotated[list[str], Argument(metavar="TITLE...")],
    issue_type: options.Kind = None,
    priority: options.Priority = None,
    labels: options.NewLabels = None,
) -> None:
    """File an issue, and print only its id."""
    given = context.params | {"title": " ".join(words), "silent": True}
    new_issues.create(options.invocation_of(context), given)


@commands.command()
def assign(context: typer.Context, issue_id: options.Id, name: str) -> None:
    """Assign an issue. An empty name leaves it unassigned."""
    _update(context, issue_id, assignee=name)


@commands.command()
def priority(context: typer.Context, issue_id: options.Id, priority: str) -> None:
    """Set an issue's priority, from 0 (urgent) to 4."""
    _update(context, issue_id, priority=priority)


@commands.command()
def tag(context: typer.Context, issue_id: options.Id, label: str) -> None:
    """Give an issue a label."""
    if not label.strip(", "):
        context.fail("The label is empty.")
    _update(context, issue_id, add_label=[label])


def _update(context: typer.Context, issue_id: str, **flags: object) -> None:
    invocation = options.invocation_of(context)
    [issue], _ = writes.apply_update(invocation, {"ids": [issue_id], **flags})
    invocation.confirm(shapes.plain(issue), *replies.done("Updated", [issue]))
