"""`bd delete`."""

from typing import Annotated

import typer
from typer import Option

from storage.cli import fields, replies
from storage.cli.flags import options
from storage.terminal import counted
from storage.tracker import dependencies, graph, lookup, updates

commands = typer.Typer()


@commands.command()
def delete(
    context: typer.Context,
    ids: options.OptionalIds = None,
    force: Annotated[bool, Option("--force", "-f", help="Else it is only a preview.")] = False,
    reason: Annotated[str, Option("--reason", "-r")] = "delete",
    cascade: Annotated[bool, Option("--cascade", help="With all that depends on them.")] = False,
    from_file: Annotated[options.Text, Option(help="Read ids here, one on each line.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", hidden=True)] = False,
) -> None:
    """Delete issues and their links. Each leaves a tombstone."""
    invocation, force = options.invocation_of(context), force and not dry_run
    lines = map(str.strip, fields.text_in(from_file).splitlines() if from_file else ())
    ids = [*(ids or ()), *(line for line in lines if line and not line.startswith("#"))]
    if not ids:
        context.fail("Name the issues, as arguments or with --from-file.")
    actor = invocation.who() if force else ""
    with invocation.writing() if force else invocation.reading() as db:
        issues = lookup.get_all(db, ids)
        if cascade:
            issues += dependencies.all_dependents(db, issues)
        edges = graph.edges_touching(db, issues)
        if force:
            updates.delete(db, issues, reason, actor=actor)
    found, links = [issue.id for issue in issues], counted(len(edges), "link")
    if force:
        invocation.confirm(
            {
                "deleted": found[0] if len(ids) == len(found) == 1 else found,
                "deleted_count": len(found),
                "dependencies_removed": len(edges),
                "references_updated": 0,  # other issues' text is never rewritten
            },
            *replies.done("Deleted", issues),
            f"Removed {links}.",
        )
    else:
        how = "use --force without --dry-run" if dry_run else "add --force"
        replies.answer(
            invocation,
            {"would_delete": found, "dependencies": [edge._asdict() for edge in edges]},
            [
                *(f"Would delete {replies.named(issue)}" for issue in issues),
                f"Would remove {links}. Nothing has changed; {how} to delete.",
            ],
        )
