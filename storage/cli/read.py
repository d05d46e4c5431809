"""`bd ready`, `list`, `blocked`, `show` and `stats`.

The views are imported where they are used, so that only a command that draws pays for rich.
"""

from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from storage.cli import answers, options, shapes
from storage.cli.options import Text, Texts
from storage.terminal import write_json
from storage.tracker import selection
from storage.tracker.selection import LIST_ORDERS, Selection
from storage.tracker.stats import summary

commands = typer.Typer()


class _ListCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Accept `--tree=false`: Go's switches take a value, and beads-ui gives one."""
        return super().parse_args(ctx, ["--flat" if arg == "--tree=false" else arg for arg in args])


@commands.command()
def ready(
    context: typer.Context,
    kind: options.Kinds = None,
    priority: options.Priority = None,
    assignee: options.Assignee = None,
    unassigned: options.Unassigned = False,
    labels: options.AllLabels = None,
    any_labels: options.AnyLabels = None,
    parent: options.Ancestor = None,
    sort: Annotated[str, Option("--sort", "-s", help="priority, oldest or hybrid.")] = "priority",
    limit: options.Limit = None,
) -> None:
    """List the open issues that nothing holds up."""
    _answer_list(context, "ready")


@commands.command("list", cls=_ListCommand)
def list_(
    context: typer.Context,
    status: options.Statuses = None,
    kind: options.Kinds = None,
    priority: options.Priority = None,
    assignee: options.Assignee = None,
    unassigned: options.Unassigned = False,
    labels: options.AllLabels = None,
    any_labels: options.AnyLabels = None,
    title: options.TitlePart = None,
    ids: Annotated[Texts, Option("--id", help="Only these issues.")] = None,
    parent: Annotated[Text, Option(help="The children of this issue.")] = None,
    everything: Annotated[bool, Option("--all", help="Closed ones too, and no limit.")] = False,
    sort: Annotated[str, Option(help=f"{', '.join(LIST_ORDERS)}.")] = "priority",
    reverse: Annotated[bool, Option("--reverse", "-r")] = False,
    limit: options.Limit = None,
    flat: Annotated[bool, Option("--flat/--tree", hidden=True)] = True,  # ours is always flat
) -> None:
    """List issues. By default, the first 50 that are not closed."""
    _answer_list(context, "list")


@commands.command()
def blocked(context: typer.Context, parent: options.Ancestor = None) -> None:
    """List the issues that are held up, and by what."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        held = selection.blocked(db, Selection(parent=parent))
    if invocation.json:
        write_json([shapes.blocked(issue, blockers) for issue, blockers in held])
    else:
        from storage.cli.views import show_blocked

        show_blocked(held)


@commands.command()
def show(
    context: typer.Context,
    ids: options.Ids,
    always_included: Annotated[
        bool, Option("--include-dependents", "--include-comments", hidden=True)
    ] = False,
) -> None:
    """Show issues in full, with their dependencies and comments."""
    answers.answer_show(options.invocation_of(context), ids)


@commands.command()
@commands.command("status", hidden=True)
def stats(context: typer.Context) -> None:
    """Count the issues."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        figures = summary(db)
    if invocation.json:
        write_json({"summary": figures._asdict()})
    else:
        from storage.cli.views import show_summary

        show_summary(figures)


def _answer_list(context: typer.Context, command: str) -> None:
    answers.answer_list(options.invocation_of(context), command, options.given_selection(context))
