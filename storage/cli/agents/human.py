"""`bd human`: the issues that wait for a person, by Beads' label or parked by the executor."""

from collections import Counter
from typing import Annotated

import typer
from typer import Option

from storage.cli import replies, shapes
from storage.cli.agents import guides
from storage.cli.flags import options
from storage.database import Connection
from storage.errors import InvalidInput
from storage.model import BLOCKED, CLOSED, Issue
from storage.tracker import (
    changes,
    hold_labels,
    lookup,
    queries,
    selection,
    updates,
    write_warnings,
)
from storage.tracker.hold_labels import HUMAN, NEEDS_HUMAN
from storage.tracker.selection import Selection

commands = typer.Typer()
human = typer.Typer()
commands.add_typer(human, name="human")

DISMISSED = "Dismissed"


@human.callback(invoke_without_command=True)
def overview(context: typer.Context) -> None:
    """List and answer the issues that wait for a person."""
    if not context.invoked_subcommand:
        guides.quickstart(context)


@human.command("list")
def list_(
    context: typer.Context,
    status: Annotated[options.Texts, Option("--status", "-s", help="Any of these.")] = None,
) -> None:
    """List the issues labelled human or needs-human."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        issues = _labelled(db, status)
    lines = list(map(replies.headline, issues)) or ["Nothing waits for a person."]
    replies.answer(invocation, list(map(shapes.plain, issues)), lines)


@human.command()
def respond(
    context: typer.Context,
    issue_id: options.Id,
    response: Annotated[str, Option("--response", "-r", help="Kept as a comment.")],
) -> None:
    """Answer an issue and close it. One that vc parked is reopened, since its work is not done."""
    if not response.strip():
        context.fail("The response is empty.")
    invocation, text = options.invocation_of(context), f"Response: {response}"
    actor = invocation.who()
    with invocation.writing() as db:
        asked = _unanswered(db, issue_id)
        if is_parked := asked.status == BLOCKED and NEEDS_HUMAN in asked.labels:
            issues = updates.reopen(db, [asked], text, actor=actor)
        else:
            answered = changes.comment(db, asked, text, author=actor)
            issues = [changes.move(db, answered, CLOSED, why="Responded")]
        warnings = write_warnings.about(db, [asked], issues)
    replies.warn(warnings)
    replies.confirm_issues(
        invocation, f"Answered and {'reopened' if is_parked else 'closed'}", issues
    )


@human.command()
def dismiss(
    context: typer.Context,
    issue_id: options.Id,
    reason: Annotated[str, Option("--reason", help="Why.")] = "",
) -> None:
    """Close an issue without an answer."""
    invocation, why = options.invocation_of(context), ": ".join(filter(None, [DISMISSED, reason]))
    with invocation.writing() as db:
        issue = changes.move(db, _unanswered(db, issue_id), CLOSED, why=why)
    replies.confirm_issues(invocation, DISMISSED, [issue])


@human.command()
def stats(context: typer.Context) -> None:
    """Count them: pending, responded and dismissed."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        states = Counter(map(_state_of, _labelled(db, None)))
    counts = {"total": states.total()}
    counts |= {state: states[state] for state in ("pending", "responded", "dismissed")}
    replies.answer(invocation, counts, (f"{it.capitalize()}: {n}" for it, n in counts.items()))


def _labelled(db: Connection, status: options.Texts) -> list[Issue]:
    in_use = queries.count_by(db, "label")
    labels = [it for it in in_use if hold_labels.meaning_of(it) in (HUMAN, NEEDS_HUMAN)]
    keep = selection.as_filter(db, Selection(status=status, any_labels=labels))
    return queries.matching(db, keep) if labels else []


def _unanswered(db: Connection, issue_id: str) -> Issue:
    issue = lookup.get(db, issue_id)
    if issue.status == CLOSED:
        raise InvalidInput(f"{issue.id} is already closed. Add to it with `bd comment`.")
    return issue


def _state_of(issue: Issue) -> str:
    if issue.status != CLOSED:
        return "pending"
    return "dismissed" if issue.text("close_reason").startswith(DISMISSED) else "responded"
