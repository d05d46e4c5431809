"""`bd search` and `bd count`."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli import options, replies, shapes
from storage.terminal import one_line, write_json
from storage.tracker import queries, relations, selection
from storage.tracker import search as full_text

commands = typer.Typer()


@commands.command()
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
) -> None:
    """Find issues, closed ones too, by id or text."""
    invocation, text = options.invocation_of(context), " ".join([*(words or ()), query])
    limit = selection.LIST_LIMIT if limit is None else limit
    with invocation.reading() as db:
        keep = selection.as_filter(db, options.given_selection(context))
    full_text.update_index(invocation.session.database)
    with invocation.reading() as db:
        page = selection.page_of(full_text.search(db, text, keep, limit and limit + 1), limit)
        waiting = relations.waiting_counts(db, page.issues)
    if invocation.json:
        write_json([shapes.listed(issue, waiting.get(issue.id, 0)) for issue in page.issues])
    else:
        from storage.cli.views import show_page

        show_page(page, "No issues found.")


@commands.command()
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
