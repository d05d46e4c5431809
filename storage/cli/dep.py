"""`bd dep`."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage import model
from storage.cli import options
from storage.tracker import dependencies, filing, lookup

commands = typer.Typer(help="Say which issue waits for which.")

Waiting = Annotated[str, Argument(metavar="ID", help="The issue that waits, or the child.")]
Awaited = Annotated[str, Argument(metavar="DEPENDS_ON", help="Its blocker, or the parent.")]


@commands.command()
def add(
    context: typer.Context,
    issue_id: Waiting,
    depends_on: Awaited,
    kind: Annotated[
        str, Option("--type", "-t", help="blocks, parent-child, related, discovered-from, ...")
    ] = model.BLOCKS,
) -> None:
    """Make the first issue depend on the second."""
    invocation = options.invocation_of(context)
    actor, kind = invocation.who(), model.keyword(kind)
    with invocation.writing() as db:
        issue = lookup.get(db, issue_id)
        target = filing.target_id(db, issue, depends_on)
        dependencies.add(db, issue, target, kind, actor=actor)
    invocation.confirm(
        {"issue_id": issue.id, "depends_on_id": target, "type": kind, "status": "added"},
        f"✓ Added dependency: {issue.id} depends on {target} ({kind})",
    )


@commands.command()
@commands.command("rm", hidden=True)
def remove(context: typer.Context, issue_id: Waiting, depends_on: Awaited) -> None:
    """Remove a dependency."""
    invocation = options.invocation_of(context)
    with invocation.writing() as db:
        issue = lookup.get(db, issue_id)
        target = filing.target_id(db, issue, depends_on)
        dependencies.remove(db, issue, target)
    invocation.confirm(
        {"issue_id": issue.id, "depends_on_id": target, "status": "removed"},
        f"✓ Removed dependency: {issue.id} no longer depends on {target}",
    )
