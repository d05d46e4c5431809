"""`bd search`, `bd query` and `bd count`."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli import replies
from storage.cli.finding import pages
from storage.cli.flags import options
from storage.cli.flags.filtering import Filtering
from storage.database import Connection
from storage.model import CLOSED
from storage.terminal import one_line
from storage.tracker import queries, query_language, selection
from storage.tracker import search as full_text
from storage.tracker.selection import LIST_ORDERS, Page

commands = typer.Typer()

Sort = Annotated[options.Text, Option(help=f"{', '.join(LIST_ORDERS)}.")]


@commands.command(cls=Filtering)
def search(
    context: typer.Context,
    words: Annotated[options.Texts, Argument(metavar="TEXT...")] = None,
    query: Annotated[str, Option(help="The same as TEXT, and may start with a dash.")] = "",
    status: options.Statuses = None,
    kind: options.Kinds = None,
    priority: options.Priority = None,
    assignee: options.Assignee = None,
    unassigned: options.Unassigned = False,
    labels: options.AllLabels = None,
    any_labels: options.AnyLabels = None,
    limit: options.Limit = None,
    sort: Sort = None,
    reverse: options.Reverse = False,
    long: options.Long = False,
) -> None:
    """Find issues, closed ones too, by id or text."""
    invocation, text = options.invocation_of(context), " ".join([*(words or ()), query])
    asked = options.given_selection(context)
    most = selection.LIST_LIMIT if limit is None else limit
    with invocation.reading() as db:
        keep = selection.as_filter(db, asked)
    full_text.update_index(invocation.session.database)

    def find(db: Connection) -> Page:
        enough = most and most + 1
        if not (sort or reverse):
            return selection.page_of(full_text.search(db, text, keep, enough), most)
        found = queries.Filter(ids=full_text.matching_ids(db, text, keep, 0))
        order = selection.list_order(asked)
        return selection.page_of(queries.matching(db, found, order=order, limit=enough), most)

    pages.answer(context, find)


@commands.command()
def query(
    context: typer.Context,
    expression: Annotated[list[str], Argument(help="Such as 'type=bug AND priority<2'.")],
    closed_too: Annotated[bool, Option("--all", "-a", help="Closed ones too.")] = False,
    limit: options.Limit = None,
    sort: Sort = None,
    reverse: options.Reverse = False,
    long: options.Long = False,
    parse_only: Annotated[bool, Option("--parse-only", help="Show how it is read.")] = False,
) -> None:
    """Find issues by comparisons joined with AND, OR and NOT."""
    parser = query_language.Parser(" ".join(expression))
    test, text = parser.parse()
    if parse_only:
        replies.answer(options.invocation_of(context), {"query": text}, [text])
        return
    closed_too = closed_too or "status" in parser.fields
    tests = [test, lambda issue: closed_too or issue.status != CLOSED]
    asked = options.given_selection(context)._replace(status=["all"], tests=tests)
    pages.answer(context, lambda db: selection.listed(db, asked))


@commands.command(cls=Filtering)
def count(
    context: typer.Context,
    status: options.Statuses = None,
    kind: options.Kinds = None,
    priority: options.Priority = None,
    assignee: options.Assignee = None,
    unassigned: options.Unassigned = False,
    labels: options.AllLabels = None,
    any_labels: options.AnyLabels = None,
    title: options.TitlePart = None,
    by_status: Annotated[bool, Option("--by-status")] = False,
    by_priority: Annotated[bool, Option("--by-priority")] = False,
    by_type: Annotated[bool, Option("--by-type")] = False,
    by_assignee: Annotated[bool, Option("--by-assignee")] = False,
    by_label: Annotated[bool, Option("--by-label")] = False,
    ids: options.OnlyIds = None,
) -> None:
    """Count the issues that match, closed ones too."""
    invocation = options.invocation_of(context)
    groupings = [name for name in queries.GROUPINGS if context.params[f"by_{name}"]]
    if len(groupings) > 1:
        context.fail("Give only one of the --by flags.")
    with invocation.reading() as db:
        keep = selection.as_filter(db, options.given_selection(context))
        total = queries.count(db, keep)
        counts = queries.count_by(db, groupings[0], keep) if groupings else {}
    if groupings:
        groups = [{"group": name, "count": number} for name, number in counts.items()]
        lines = [one_line(f"{name}: {number}") for name, number in counts.items()]
        replies.answer(invocation, {"total": total, "groups": groups}, [*lines, f"Total: {total}"])
    else:
        replies.answer(invocation, {"count": total}, [str(total)])
