"""Arguments and options that several commands take."""

import os
import sys
from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli.answers import MAX_LIMIT
from storage.cli.invocation import Invocation
from storage.errors import StorageError
from storage.model import Json
from storage.tracker import queries, typed
from storage.tracker.selection import Selection

Text = str | None
Texts = list[str] | None


def _complete_id(incomplete: str) -> list[str]:
    try:
        with Invocation().reading() as db:
            return queries.ids_starting(db, incomplete)
    except StorageError:  # the command itself will say what is wrong
        return []


_ID_HELP = "The prefix may be left out."
Id = Annotated[str, Argument(metavar="ID", help=_ID_HELP, autocompletion=_complete_id)]
Ids = Annotated[list[str], Argument(metavar="ID...", help=_ID_HELP, autocompletion=_complete_id)]

# The fields of an issue.
Title = Annotated[Text, Option("--title")]
Description = Annotated[Text, Option("--description", "--body", "-d")]
BodyFile = Annotated[Text, Option("--body-file", help="Read the description here; - is stdin.")]
Design = Annotated[Text, Option("--design")]
Acceptance = Annotated[Text, Option("--acceptance", "--acceptance-criteria")]
Notes = Annotated[Text, Option("--notes")]
Kind = Annotated[Text, Option("--type", "-t", help="bug, feature, task, epic, chore, ...")]
Priority = Annotated[Text, Option("--priority", "-p", help="0 to 4, or P0 to P4; 0 is urgent.")]
Assignee = Annotated[Text, Option("--assignee", "-a")]
ExternalRef = Annotated[Text, Option("--external-ref", help="Such as gh-9.")]
Estimate = Annotated[int | None, Option("--estimate", "-e", min=0, help="In minutes.")]
Due = Annotated[Text, Option("--due", help="A date, a time, tomorrow, +6h, +2d or +1w.")]
Defer = Annotated[Text, Option("--defer", help="Keep it out of `bd ready` until then.")]
FIELDS_AS_TYPED = (
    *("title", "description", "design", "acceptance_criteria", "notes"),
    *("issue_type", "assignee", "external_ref", "estimated_minutes"),
)
FIELD_READERS = {"priority": typed.priority, "due_at": typed.moment, "defer_until": typed.moment}

# Filters.
Statuses = Annotated[Texts, Option("--status", "-s", help="Any of these, or all.")]
TitlePart = Annotated[Text, Option("--title", "--title-contains", help="Part of a title.")]
Kinds = Annotated[Texts, Option("--type", "-t", help="Any of these types.")]
Unassigned = Annotated[bool, Option("--unassigned", "--no-assignee", "-u")]
AllLabels = Annotated[Texts, Option("--label", "-l", help="Has all of these labels.")]
AnyLabels = Annotated[Texts, Option("--label-any", help="Has one of these labels.")]
Ancestor = Annotated[Text, Option("--parent", help="Anywhere below this issue.")]
Limit = Annotated[int | None, Option("--limit", "-n", min=0, max=MAX_LIMIT, help="0 is no limit.")]


def invocation_of(context: typer.Context) -> Invocation:
    invocation: Invocation = context.obj
    return invocation


def given_fields(context: typer.Context) -> Json:
    """The fields that the command's flags set. Its parameters are named as the fields are."""
    given = {name: value for name, value in context.params.items() if value is not None}
    fields = {name: given[name] for name in FIELDS_AS_TYPED if name in given}
    fields |= {name: read(given[name]) for name, read in FIELD_READERS.items() if name in given}
    if "body_file" in given:
        if "description" in given:
            context.fail("Give either --description or --body-file.")
        fields["description"] = os.fsdecode(read_input(given["body_file"]))
    return fields


def given_selection(context: typer.Context) -> Selection:
    """What the command's filters ask for. Its parameters are named as the fields are."""
    given = context.params
    return Selection(**{name: given[name] for name in given.keys() & Selection._fields})


def read_input(path: str) -> bytes:
    if path == "-":
        return sys.stdin.buffer.read()
    with open(path, "rb") as file:
        return file.read()
