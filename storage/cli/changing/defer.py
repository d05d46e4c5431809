"""`bd defer` and `bd undefer`."""

from typing import Annotated

import typer
from typer import Option

from storage import times
from storage.cli import replies, writes
from storage.cli.flags import options
from storage.tracker import lookup, parse, updates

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
