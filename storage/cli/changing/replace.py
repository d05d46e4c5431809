"""Put one issue in the place of another: `bd duplicate`, `bd supersede` and `bd rename`."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli import replies
from storage.cli.flags import options
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput
from storage.ledger import runs
from storage.model import BLOCKS, CLOSED, DUPLICATES
from storage.tracker import changes, dependencies, lookup, merging, renaming, write_warnings

commands = typer.Typer()


@commands.command()
def duplicate(
    context: typer.Context,
    issue_id: options.Id,
    original: Annotated[str, Option("--of", metavar="ID", help="The issue that stays.")],
) -> None:
    """Close an issue as the duplicate of another."""
    invocation = options.invocation_of(context)
    old, new = _close_for(invocation, issue_id, original, DUPLICATES, "Duplicate of")
    answer = {"duplicate": old, "canonical": new, "status": CLOSED}
    invocation.confirm(answer, f"✓ Closed {old} as a duplicate of {new}")


@commands.command()
def supersede(
    context: typer.Context,
    issue_id: options.Id,
    replacement: Annotated[str, Option("--with", metavar="ID", help="The issue that stays.")],
) -> None:
    """Close an issue that a newer one replaces."""
    invocation = options.invocation_of(context)
    old, new = _close_for(invocation, issue_id, replacement, "supersedes", "Superseded by")
    answer = {"superseded": old, "replacement": new, "status": CLOSED}
    invocation.confirm(answer, f"✓ Closed {old} as superseded by {new}")


@commands.command()
def rename(
    context: typer.Context,
    issue_id: options.Id,
    new_id: Annotated[str, Argument(metavar="NEW_ID")],
) -> None:
    """Give an issue another id, also in links and texts."""
    invocation = options.invocation_of(context)
    actor = invocation.who()
    with invocation.writing() as db:
        issue = lookup.get(db, issue_id)
        if runs.of_issue(db, issue.id):
            raise InvalidInput(
                f"vc has worked on {issue.id}, and its runs and commits go by that id. "
                f"File a new issue, and use `bd supersede {issue.id} --with ID`."
            )
        renaming.rename(db, issue, new_id, actor=actor)
    invocation.confirm({"old_id": issue.id, "new_id": new_id}, f"✓ Renamed {issue.id} to {new_id}")


def _close_for(
    invocation: Invocation, issue_id: str, other_id: str, kind: str, reason: str
) -> tuple[str, str]:
    actor = invocation.who()
    with invocation.writing() as db:
        issue, other = lookup.get(db, issue_id), lookup.get(db, other_id)
        if issue.id == other.id or issue.id in other.depends_on(kind):
            raise InvalidInput(f"{other.id} is {issue.id}, or gave way to it. Name another issue.")
        linked = merging.link(db, issue, other.id, kind, actor)
        closed = changes.move(db, linked, CLOSED, why=f"{reason} {other.id}")
        warnings = write_warnings.about(db, [issue], [closed]) + [
            f"{it.id} waited for {issue.id}. To wait again: `bd dep add {it.id} {other.id}`."
            for it in dependencies.dependents(db, issue.id, BLOCKS)
            if it.status != CLOSED and it.id != other.id and other.id not in it.depends_on(BLOCKS)
        ]
    replies.warn(warnings)
    return issue.id, other.id
