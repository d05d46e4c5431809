"""`bd ready`, `list`, `blocked`, `children`, `show` and `stats`.

The views are imported where they are used, so that only a command that draws pays for rich.
"""

from typing import Annotated, Any

import typer
from typer import Option

from storage import model
from storage.cli import answers, options, pages, replies, shapes
from storage.cli.filtering import Filtering, given_tests
from storage.cli.invocation import Invocation
from storage.cli.options import Text, Texts
from storage.errors import InvalidInput
from storage.terminal import write_json
from storage.tracker import queries, selection
from storage.tracker.selection import LIST_ORDERS, Selection
from storage.tracker.stats import summary
from storage.tracker.subset_stats import summary_of

commands = typer.Typer()

Flat = Annotated[
    bool, Option("--flat/--tree", " /--pretty", help="A tree puts children below their parents.")
]
_ALWAYS_SO = ("--no-pager", "--include-gates", "--include-infra", "--include-templates")


class _ListCommand(Filtering):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Accept `--tree=false`: Go's switches take a value, and beads-ui gives one."""
        return super().parse_args(ctx, ["--flat" if arg == "--tree=false" else arg for arg in args])


@commands.command(cls=Filtering)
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
    include_deferred: Annotated[
        bool, Option("--include-deferred", help="Also those that wait for a date.")
    ] = False,
    claim: Annotated[bool, Option("--claim", help="Take the first that nobody has.")] = False,
    explain: Annotated[bool, Option("--explain", help="Say why, and what is blocked.")] = False,
    one_layout: Annotated[bool, Option("--plain", "--pretty", hidden=True)] = False,
) -> None:
    """List the open issues that nothing holds up."""
    invocation, asked = options.invocation_of(context), options.given_selection(context)
    if claim and explain:
        context.fail("Give either --claim or --explain.")
    if claim or explain:
        from storage.cli.ready import claim_first, explain_readiness

        (claim_first if claim else explain_readiness)(invocation, asked)
    else:
        answers.answer_list(invocation, "ready", asked)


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
        from storage.cli.views import show_blocked

        show_blocked(held)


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
        replies.answer(invocation, answer, lines or ["No issues found."])
    elif invocation.json:
        answers.write_details(details)
    elif short:
        print("\n".join(replies.headline(it.issue) for it in details))
    else:
        from storage.cli.issue_view import show_details

        show_details(details, every_field=long)


@commands.command()
@commands.command("status", hidden=True)
def stats(
    context: typer.Context,
    assigned: Annotated[bool, Option("--assigned", help="Only yours.")] = False,
    always_so: Annotated[bool, Option("--all", "--no-activity", hidden=True)] = False,
) -> None:
    """Count the issues."""
    invocation = options.invocation_of(context)
    yours = Selection(assignee=invocation.who()) if assigned else None
    with invocation.reading() as db:
        figures = summary_of(db, selection.as_filter(db, yours)) if yours else summary(db)
    if invocation.json:
        write_json({"summary": figures._asdict()})
    else:
        from storage.cli.views import show_summary

        show_summary(figures)


def _current_id(invocation: Invocation) -> str:
    yours = Selection(status=[model.IN_PROGRESS, "hooked"], assignee=invocation.who())
    with invocation.reading() as db:
        for keep in (selection.as_filter(db, yours), queries.EVERYTHING):
            for issue in queries.matching(db, keep, order=LIST_ORDERS["updated"], limit=1):
                return issue.id
    raise InvalidInput("There are no issues yet. File one with `bd create`.")
