"""`bd create`."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli import new_issues
from storage.cli.flags import options
from storage.cli.flags.options import Text, Texts

commands = typer.Typer()

_WITH_A_FILE = ("dry_run", "silent", "no_inherit_labels")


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
    labels: options.NewLabels = None,
    parent: Annotated[Text, Option(help="Make it a child of this issue.")] = None,
    deps: Annotated[
        Texts, Option(help="ID or TYPE:ID, which it depends on. blocks:ID makes ID wait for it.")
    ] = None,
    issue_id: Annotated[Text, Option("--id", help="Use this id.")] = None,
    force: Annotated[bool, Option("--force", help="Allow an id with another prefix.")] = False,
    silent: Annotated[bool, Option("--silent", help="Print only the id.")] = False,
    stdin: options.BodyFromStdin = False,
    design_file: options.DesignFile = None,
    append_notes: Annotated[Text, Option(hidden=True)] = None,
    skills: Annotated[Text, Option(hidden=True)] = None,
    background: Annotated[Text, Option("--context", hidden=True)] = None,
    spec_id: options.SpecId = None,
    metadata: options.Metadata = None,
    # No child is given its parent's labels, since labels tell `vc` what to do with an issue.
    no_inherit_labels: Annotated[bool, Option("--no-inherit-labels", hidden=True)] = False,
    waits_for: Annotated[Text, Option(hidden=True)] = None,
    waits_for_gate: Annotated[Text, Option(hidden=True)] = None,
    file: Annotated[Text, Option("--file", "-f", help="File one for each `## Title`.")] = None,
    graph: Annotated[Text, Option(help="File the nodes and edges of a JSON plan.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check it, and change nothing.")] = False,
) -> None:
    """File an issue."""
    invocation, given = options.invocation_of(context), context.params
    if not (file or graph):
        new_issues.create(invocation, given)
        return
    if sum(bool(value) for name, value in given.items() if name not in _WITH_A_FILE) > 1:
        context.fail(
            "With --file or --graph, every field comes from that file. "
            "To read one description, use --body-file."
        )
    from storage.cli.changing import bulk

    (bulk.create_from_markdown if file else bulk.create_from_graph)(invocation, given)
