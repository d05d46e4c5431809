"""`bd create`."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli import options, shapes
from storage.cli.invocation import Invocation, git_setting
from storage.cli.options import Text, Texts
from storage.model import Issue, Json
from storage.terminal import one_line
from storage.tracker import filing, typed

MOST_MENTIONED, WORTH_MENTIONING = 3, 0.35

commands = typer.Typer()

PROPOSED = "vc files it when this run ends, unless it is known already. Its id may change."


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
    invocation = options.invocation_of(context)
    if headline and title and headline != title:
        context.fail("Give the title once, as the argument or with --title.")
    fields: Json = options.given_fields(context) | {
        "title": headline or title or "",
        "labels": typed.words(labels),
        "owner": git_setting("user.email"),
    }
    actor = invocation.who()
    stand_in = invocation.stand_in
    with stand_in.writing(export=False) if stand_in else invocation.writing() as db:
        issue = filing.file_issue(
            db,
            actor=actor,
            issue_id=issue_id,
            any_prefix=force,
            parent=parent,
            edges=typed.words(deps),
            **fields,
        )
        if stand_in:
            stand_in.propose(db, issue)
    if silent and not invocation.json:
        print(issue.id)
    else:
        invocation.confirm(
            shapes.plain(issue),
            f"✓ Created issue: {issue.id} — {one_line(issue.title)}",
            *([PROPOSED] if stand_in else []),
        )
        if sys.stdout.isatty() and not (invocation.json or invocation.quiet):
            _mention_near_matches(invocation, issue)


def _mention_near_matches(invocation: Invocation, issue: Issue) -> None:
    from storage.tracker import similarity  # a script's `bd create` does not pay for this

    similarity.update_index(invocation.session.database)
    with invocation.reading() as db:
        nearest = similarity.nearest(db, similarity.wording_of(issue), MOST_MENTIONED + 1)
    for other, score in nearest:
        if other.id != issue.id and score >= WORTH_MENTIONING:
            print(one_line(f"Resembles {other.id} ({other.status}): {other.title}"))
