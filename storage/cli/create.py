"""`bd create`."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli import options, writes
from storage.cli.options import Text, Texts

commands = typer.Typer()


@commands.command()
def create(
    context: typer.Context,
    headline: Annotated[Text, Argument(metavar="TITLE")] = None,
    title: options.Title = None,
    description: options.Description = None,
    body_file: options.BodyFile = None,
    design: options.Design = None,
    acceptance_criteria: options.Acceptance = None,
    notes: options.Notes = None,
    issue_type: options.Kind = None,
    priority: options.Priority = None,
    assignee: options.Assignee = None,
    external_ref: options.ExternalRef = None,
    estimated_minutes: options.Estimate = None,
    due_at: options.Due = None,
    defer_until: options.Defer = None,
    labels: Annotated[Texts, Option("--labels", "--label", "-l", help="Comma-separated.")] = None,
    parent: Annotated[Text, Option(help="Make it a child of this issue.")] = None,
    deps: Annotated[
        Texts, Option(help="ID or TYPE:ID, which it depends on. blocks:ID makes ID wait for it.")
    ] = None,
    issue_id: Annotated[Text, Option("--id", help="Use this id.")] = None,
    force: Annotated[bool, Option("--force", help="Allow an id with another prefix.")] = False,
    silent: Annotated[bool, Option("--silent", help="Print only the id.")] = False,
) -> None:
    """File an issue."""
    writes.create(options.invocation_of(context), context.params)
