"""Arguments and options that several commands take."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli.answers import selection_in
from storage.cli.flags.filtering import given_tests
from storage.cli.invocation import MAX_LIMIT, Invocation
from storage.errors import StorageError
from storage.tracker import queries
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
OptionalIds = Annotated[
    Texts, Argument(metavar="ID...", help=_ID_HELP, autocompletion=_complete_id)
]

# The fields of an issue.
Title = Annotated[Text, Option("--title")]
Description = Annotated[Text, Option("--description", "--body", "--message", "-d", "-m")]
BodyFile = Annotated[
    Text, Option("--body-file", "--description-file", help="Read the description here; - is stdin.")
]
BodyFromStdin = Annotated[bool, Option("--stdin", hidden=True)]
DesignFile = Annotated[Text, Option("--design-file", hidden=True)]
SpecId = Annotated[Text, Option("--spec-id", hidden=True)]
Metadata = Annotated[Text, Option("--metadata", help="A JSON object, or @FILE.")]
NewLabels = Annotated[Texts, Option("--labels", "--label", "-l", help="Comma-separated.")]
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

# Filters.
Statuses = Annotated[Texts, Option("--status", "--state", "-s", help="Any of these, or all.")]
TitlePart = Annotated[Text, Option("--title", "--title-contains", help="Part of a title.")]
Kinds = Annotated[Texts, Option("--type", "-t", help="Any of these types.")]
Unassigned = Annotated[bool, Option("--unassigned", "--no-assignee", "-u")]
AllLabels = Annotated[Texts, Option("--label", "-l", help="Has all of these labels.")]
AnyLabels = Annotated[Texts, Option("--label-any", help="Has one of these labels.")]
Ancestor = Annotated[Text, Option("--parent", help="Anywhere below this issue.")]
OnlyIds = Annotated[Texts, Option("--id", help="Only these issues.")]
Limit = Annotated[int | None, Option("--limit", "-n", min=0, max=MAX_LIMIT, help="0 is no limit.")]
Reverse = Annotated[bool, Option("--reverse", "-r", help="Reverse the order.")]
Long = Annotated[bool, Option("--long", help="Show each issue in full.")]


def invocation_of(context: typer.Context) -> Invocation:
    invocation: Invocation = context.obj
    return invocation


def given_selection(context: typer.Context) -> Selection:
    given = {name: value for name, value in context.params.items() if value is not None}
    return selection_in(given)._replace(tests=list(given_tests(context).values()))
