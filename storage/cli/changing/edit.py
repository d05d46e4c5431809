"""`bd edit`: change one text of an issue in an editor, with no lock held meanwhile."""

import os
import subprocess
import sys
import tempfile
from typing import Annotated

import typer
from typer import Option

from storage.cli import fields, replies
from storage.cli.flags import options
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput, LostRace, StorageError
from storage.model import TEXT_FIELDS, Issue
from storage.tracker import changes, lookup

commands = typer.Typer()


@commands.command()
def edit(
    context: typer.Context,
    issue_id: options.Id,
    title: Annotated[bool, Option("--title")] = False,
    description: Annotated[bool, Option("--description", help="The default.")] = False,
    design: Annotated[bool, Option("--design")] = False,
    acceptance_criteria: Annotated[bool, Option("--acceptance")] = False,
    notes: Annotated[bool, Option("--notes")] = False,
) -> None:
    """Edit one text of an issue in $EDITOR."""
    invocation = options.invocation_of(context)
    field, *more = [name for name in TEXT_FIELDS if context.params[name]] or ["description"]
    if more:
        context.fail("Edit one text at a time.")
    invocation.require_the_right_to_write()
    with invocation.reading() as db:
        seen = lookup.get(db, issue_id)
    editor = _editor()
    descriptor, path = tempfile.mkstemp(prefix="bd-edit-", suffix=".md")
    with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
        file.write(f"{seen.text(field)}\n")
    try:
        # As in git, the shell reads the editor's own arguments.
        if status := subprocess.call(["/bin/sh", "-c", f'{editor} "$1"', editor, path]):
            raise InvalidInput(f"The editor `{editor}` ended with status {status}. Check $EDITOR.")
        text = fields.text_in(path).strip()
        saved = _save(invocation, seen, field, text) if text != seen.text(field).strip() else None
    except StorageError as error:
        raise type(error)(f"{error} Your text is kept in {path}.") from error
    os.remove(path)
    replies.confirm_issues(invocation, "Updated" if saved else "No change to", [saved or seen])


def _editor() -> str:
    if chosen := os.environ.get("EDITOR") or os.environ.get("VISUAL"):
        return chosen
    if sys.stdin and sys.stdin.isatty():
        return "vi"
    raise InvalidInput("There is no terminal and no $EDITOR. Use `bd update ID -d TEXT`.")


def _save(invocation: Invocation, seen: Issue, field: str, text: str) -> Issue:
    with invocation.writing() as db:
        issue = lookup.get(db, seen.id)
        if issue.text(field) != seen.text(field):
            raise LostRace(f"Someone changed that text meanwhile. See `bd show {issue.id}`.")
        return changes.edit(db, issue, **{field: text})
