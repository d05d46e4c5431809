"""`bd show`."""

from typing import Annotated

import typer
from typer import Option

from storage import model
from storage.cli import answers, replies, shapes
from storage.cli.answers import NO_ISSUES
from storage.cli.flags import options
from storage.cli.flags.options import Texts
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput
from storage.tracker import queries, selection
from storage.tracker.selection import LIST_ORDERS, Selection

commands = typer.Typer()


@commands.command()
def show(
    context: typer.Context,
    ids: options.OptionalIds = None,
    always_included: Annotated[
        bool, Option("--include-dependents", "--include-comments", "--local-time", hidden=True)
    ] = False,
    more_ids: Annotated[Texts, Option("--id", hidden=True)] = None,
    current: Annotated[bool, Option("--current", help="Yours in progress, or the latest.")] = False,
    short: Annotated[bool, Option("--short", help="One line each.")] = False,
    long: Annotated[bool, Option("--long", help="Every field.")] = False,
    refs: Annotated[bool, Option("--refs", help="Only the issues that link to it.")] = False,
    children: Annotated[bool, Option("--children", help="Only its children.")] = False,
) -> None:
    """Show issues in full, with their dependencies and comments."""
    invocation, ids = options.invocation_of(context), [*(ids or ()), *(more_ids or ())]
    if bool(ids) == current:
        context.fail("Give either an ID or --current.")
    details = answers.find_details(invocation, ids or [_current_id(invocation)])
    if refs or children:
        linked = {
            it.issue.id: [link for link in it.dependents if refs or link.kind == model.PARENT_CHILD]
            for it in details
        }
        lines = [
            f"{replies.headline(link.issue)} ({link.kind}: {target})"
            for target, links in linked.items()
            for link in links
        ]
        answer = {target: list(map(shapes.linked, links)) for target, links in linked.items()}
        replies.answer(invocation, answer, lines or [NO_ISSUES])
    elif invocation.json:
        answers.write_details(details)
    elif short:
        print("\n".join(replies.headline(it.issue) for it in details))
    else:
        from storage.cli.issue_view import show_details  # only drawing pays for rich

        show_details(details, every_field=long)


def _current_id(invocation: Invocation) -> str:
    yours = Selection(status=[model.IN_PROGRESS, "hooked"], assignee=invocation.who())
    with invocation.reading() as db:
        for keep in (selection.as_filter(db, yours), queries.EVERYTHING):
            for issue in queries.matching(db, keep, order=LIST_ORDERS["updated"], limit=1):
                return issue.id
    raise InvalidInput("There are no issues yet. File one with `bd create`.")
