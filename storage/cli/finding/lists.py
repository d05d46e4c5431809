"""`bd list`, `bd children` and `bd blocked`."""

from typing import Annotated, Any

import typer
from typer import Option

from storage.cli import shapes
from storage.cli.finding import pages
from storage.cli.flags import options
from storage.cli.flags.filtering import Filtering, given_tests
from storage.cli.flags.options import Text
from storage.terminal import write_json
from storage.tracker import selection
from storage.tracker.selection import LIST_ORDERS, Selection

commands = typer.Typer()

Flat = Annotated[
    bool, Option("--flat/--tree", " /--pretty", help="A tree puts children below their parents.")
]
_ALWAYS_SO = ("--no-pager", "--include-gates", "--include-infra", "--include-templates")


class _ListCommand(Filtering):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Accept `--tree=false`: Go's switches take a value, and beads-ui gives one."""
        return super().parse_args(ctx, ["--flat" if arg == "--tree=false" else arg for arg in args])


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
    ids: options.OnlyIds = None,
    parent: Annotated[Text, Option("--parent", "--filter-parent", help="Its children.")] = None,
    everything: Annotated[bool, Option("--all", help="Closed ones too, and no limit.")] = False,
    sort: Annotated[str, Option(help=f"{', '.join(LIST_ORDERS)}.")] = "priority",
    reverse: options.Reverse = False,
    limit: options.Limit = None,
    flat: Flat = True,
    only_ready: Annotated[bool, Option("--ready", help="Only what `bd ready` lists.")] = False,
    long: options.Long = False,
    form: Annotated[Text, Option("--format", help="json, dot, mermaid or digraph.")] = None,
    always_so: Annotated[bool, Option(*_ALWAYS_SO, hidden=True)] = False,
) -> None:
    """List issues. By default, the first 50 that are not closed."""
    asked = options.given_selection(context)
    if "--pinned" in given_tests(context) and not status:
        asked = asked._replace(status=["all"])
    pages.answer(context, lambda db: selection.listed(db, asked))


@commands.command()
def children(context: typer.Context, parent: options.Id, flat: Flat = True) -> None:
    """List an issue's children, closed ones too."""
    pages.answer(
        context, lambda db: selection.listed(db, Selection(parent=parent, everything=True))
    )


@commands.command()
def blocked(context: typer.Context, parent: options.Ancestor = None) -> None:
    """List the issues that are held up, and by what."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        held = selection.blocked(db, Selection(parent=parent))
    if invocation.json:
        write_json([shapes.blocked(issue, blockers) for issue, blockers in held])
    else:
        from storage.cli.views import show_blocked  # only drawing pays for rich

        show_blocked(held)
