"""`bd todo`, Beads' shorthand for issues of the type task."""

from typing import Annotated

import typer
from typer import Option

from storage.cli import answers, new_issues, replies
from storage.cli.flags import options
from storage.tracker import lookup, updates, write_warnings
from storage.tracker.selection import Selection

commands = typer.Typer()
todo = typer.Typer()
commands.add_typer(todo, name="todo", hidden=True)


@todo.callback(invoke_without_command=True)
def overview(context: typer.Context) -> None:
    """List, add and close tasks."""
    if not context.invoked_subcommand:
        list_(context)


@todo.command("list")
def list_(
    context: typer.Context,
    everything: Annotated[bool, Option("--all", help="Closed ones too.")] = False,
) -> None:
    """List the tasks."""
    asked = Selection(kind=["task"], everything=everything, limit=0)
    answers.answer_list(options.invocation_of(context), "list", asked)


@todo.command()
def add(
    context: typer.Context,
    words: list[str],
    priority: options.Priority = None,
    description: options.Description = None,
) -> None:
    """File a task."""
    given = {"title": " ".join(words), "priority": priority, "description": description}
    new_issues.create(options.invocation_of(context), given)


@todo.command()
def done(context: typer.Context, ids: options.Ids, reason: str = "Completed") -> None:
    """Close tasks."""
    invocation = options.invocation_of(context)
    with invocation.writing() as db:
        found = lookup.get_all(db, ids)
        closed = updates.close(db, found, reason, force=False)
        warnings = write_warnings.about(db, found, closed)
    replies.warn(warnings)
    answer = {"closed": [issue.id for issue in closed], "reason": reason}
    invocation.confirm(answer, *replies.done("Closed", closed))
