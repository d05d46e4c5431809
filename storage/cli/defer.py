"""`bd defer`, `bd undefer` and `bd delete`."""

from typing import Annotated

import typer
from typer import Option

from storage import times
from storage.cli import fields, options, replies, writes
from storage.terminal import counted
from storage.tracker import dependencies, graph, lookup, parse, updates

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
        found = lookup.get_all(db, ids)
        issues = [updates.defer(db, issue, moment) for issue in found]
        warnings = writes.warnings_about(db, found, issues)
    replies.warn(warnings)
    end = times.format_local(times.parse(moment)) if moment else "`bd undefer`"
    replies.confirm_issues(invocation, "Deferred", issues, f"Until {end}.")


@commands.command()
def undefer(context: typer.Context, ids: options.Ids) -> None:
    """Bring deferred issues back."""
    invocation = options.invocation_of(context)
    with invocation.writing() as db:
        found = lookup.get_all(db, ids)
        issues = [updates.undefer(db, issue) for issue in found]
        warnings = writes.warnings_about(db, found, issues)
    warnings += [f"{it.id} was open already." for it in issues if it in found]
    replies.warn(warnings)
    replies.confirm_issues(invocation, "Undeferred", issues)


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
            *(f"✓ Deleted {replies.named(issue)}" for issue in issues),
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
