"""`bd update`, `bd close` and `bd reopen`. Each changes all the issues it is given, or none."""

from typing import Annotated

import typer
from typer import Option

from storage.cli import writes
from storage.cli.flags import options
from storage.cli.flags.options import Text, Texts
from storage.cli.replies import confirm_issues, warn
from storage.tracker import lookup, updates

commands = typer.Typer()


@commands.command()
def update(
    context: typer.Context,
    ids: options.Ids,
    status: Annotated[Text, Option("--status", "-s", help="open, in_progress, closed, ...")] = None,
    claim: Annotated[bool, Option("--claim", help="Take it, unless someone has.")] = False,
    title: options.Title = None,
    description: options.Description = None,
    body_file: options.BodyFile = None,
    design: options.Design = None,
    acceptance_criteria: options.Acceptance = None,
    notes: options.Notes = None,
    append_notes: Annotated[Text, Option(help="Add a line to the notes.")] = None,
    issue_type: options.Kind = None,
    priority: options.Priority = None,
    assignee: options.Assignee = None,
    external_ref: options.ExternalRef = None,
    estimated_minutes: options.Estimate = None,
    due_at: options.Due = None,
    defer_until: options.Defer = None,
    add_label: Texts = None,
    remove_label: Texts = None,
    set_labels: Texts = None,
    parent: Annotated[Text, Option(help="Move it under this issue.")] = None,
    stdin: options.BodyFromStdin = False,
    allow_empty_description: Annotated[
        bool, Option("--allow-empty-description", hidden=True)
    ] = False,
    design_file: options.DesignFile = None,
    spec_id: options.SpecId = None,
    metadata: options.Metadata = None,
    set_metadata: Annotated[Texts, Option(hidden=True)] = None,
    unset_metadata: Annotated[Texts, Option(hidden=True)] = None,
    persistent: Annotated[bool, Option("--persistent", hidden=True)] = False,
    session: Annotated[Text, Option(hidden=True)] = None,
) -> None:
    """Change issues. An empty value clears a field."""
    writes.update(options.invocation_of(context), context.params)


@commands.command()
def close(
    context: typer.Context,
    ids: options.Ids,
    reason: Annotated[
        Texts,
        Option(
            *("--reason", "-r", "--message", "-m", "--comment", "--resolution"),
            help="One for all, or one for each.",
        ),
    ] = None,
    force: Annotated[
        bool, Option("--force", "-f", help="Even if blocked, or an epic with open children.")
    ] = False,
    suggest_next: Annotated[bool, Option("--suggest-next", help="Say what became ready.")] = False,
    reason_file: Annotated[Text, Option(hidden=True)] = None,
    claim_next: Annotated[bool, Option("--claim-next", help="Take what is ready next.")] = False,
    session: Annotated[Text, Option(hidden=True)] = None,
) -> None:
    """Close issues."""
    given = context.params
    if context.info_name == "done" and len(ids) > 1 and not (reason or reason_file):
        given = given | {"ids": ids[:-1], "reason": ids[-1:]}  # `bd done ID REASON`
    writes.close(options.invocation_of(context), given)


@commands.command()
def reopen(
    context: typer.Context,
    ids: options.Ids,
    reason: Annotated[str, Option("--reason", "-r", help="Kept as a comment.")] = "",
) -> None:
    """Open closed issues again."""
    invocation = options.invocation_of(context)
    actor = invocation.who() if reason else ""
    with invocation.writing() as db:
        found = lookup.get_all(db, ids)
        issues = updates.reopen(db, found, reason, actor=actor)
        warnings = writes.warnings_about(db, found, issues, opening=True)
    warn(warnings)
    confirm_issues(invocation, "Reopened", issues)
