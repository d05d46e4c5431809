"""`bd label`."""

from typing import Annotated

import typer
from typer import Argument

from storage.cli import replies, writes
from storage.cli.flags import options
from storage.model import PARENT_CHILD
from storage.terminal import one_line
from storage.tracker import changes, dependencies, lookup, parse, queries, write_warnings

commands = typer.Typer()
label = typer.Typer(help="Add, remove and list labels.")
commands.add_typer(label, name="label")

Labels = Annotated[str, Argument(metavar="LABEL", help="One, or several with commas.")]


@label.command()
def add(context: typer.Context, ids: options.Ids, labels: Labels) -> None:
    """Give issues a label."""
    _relabel(context, ids, labels, "added")


@label.command()
def remove(context: typer.Context, ids: options.Ids, labels: Labels) -> None:
    """Take a label off issues."""
    _relabel(context, ids, labels, "removed")


@label.command()
def propagate(context: typer.Context, issue_id: options.Id, labels: Labels) -> None:
    """Give a label to each child of an issue."""
    _relabel(context, [issue_id], labels, "propagated")


@label.command("list")
def list_(context: typer.Context, issue_id: options.Id) -> None:
    """List an issue's labels."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        labels = lookup.get(db, issue_id).labels
    replies.answer(invocation, labels, map(one_line, labels or ["No labels."]))


@label.command()
def list_all(context: typer.Context) -> None:
    """List every label in use, and how many issues have it."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        counts = queries.count_by(db, "label")
    counts.pop(queries.UNLABELLED, None)
    found = [{"label": name, "count": number} for name, number in counts.items()]
    lines = [one_line(f"{name}: {number}") for name, number in counts.items()]
    replies.answer(invocation, found, lines or ["No labels."])


def _relabel(context: typer.Context, ids: list[str], text: str, status: str) -> None:
    invocation, labels = options.invocation_of(context), parse.words([text])
    if not labels:
        context.fail("The label is empty.")
    with invocation.writing() as db:
        issues = lookup.get_all(db, ids)
        if status == "propagated":
            issues = dependencies.dependents(db, issues[0].id, PARENT_CHILD)
        # A label from a file may hold a comma.
        change = {"remove": [text, *labels]} if status == "removed" else {"add": labels}
        relabelled = [changes.relabel(db, issue, **change) for issue in issues]
        warnings = writes.warnings_about(db, issues, relabelled)
    if status == "removed":
        parted = [issue for issue in issues if text not in issue.labels]
        warnings += write_warnings.about_missing_labels(parted, labels)
    replies.warn(warnings)
    invocation.confirm(
        [{"issue_id": it.id, "label": name, "status": status} for it in issues for name in labels],
        *(one_line(f"✓ {issue.id}: {status} {', '.join(labels)}") for issue in issues),
        *([] if issues else ["It has no children."]),
    )
