"""`bd dep` and `bd repair-deps`."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage import model
from storage.cli import replies, shapes
from storage.cli.dependencies import diagrams, links
from storage.cli.flags import options
from storage.terminal import counted
from storage.tracker import graph, link_types, lookup, parse, selection
from storage.tracker.relations import Link, details

commands = typer.Typer()
dep = typer.Typer(cls=links.AddUnlessNamed, help="Say, and see, which issue waits for which.")
dep.add_typer(links.of_dep)
commands.add_typer(dep, name="dep")

LinkType = Annotated[options.Text, Option("--type", "-t", help="Only links of this type.")]
Direction = Annotated[str, Option(help="down: what it depends on. up: what depends on it.")]


@dep.command("list")
def list_(
    context: typer.Context,
    issue_id: options.Id,
    direction: Direction = graph.DOWN,
    kind: LinkType = None,
    more_ids: Annotated[options.Texts, Argument(metavar="[ID...]")] = None,
) -> None:
    """List what issues depend on."""
    invocation, side = options.invocation_of(context), _side(direction, kind)
    with invocation.reading() as db:
        found = details(db, lookup.get_all(db, [issue_id, *(more_ids or ())]))
    kept = [(detail.issue, link) for detail in found for link in side(detail)]
    lines = [
        f"{issue.id}: " * bool(more_ids) + f"{replies.headline(link.issue)} ({link.kind})"
        for issue, link in kept
    ]
    if more_ids and model.keyword(direction) == graph.DOWN:  # links alone, as in Beads
        answer = [_edge(issue, link) for issue, link in kept]
    else:
        answer = [shapes.linked(link) for _, link in kept]
    replies.answer(invocation, answer, lines or ["No dependencies."])


@dep.command()
def tree(
    context: typer.Context,
    issue_id: options.Id,
    direction: Annotated[str, Option(help="down, up (what depends on it) or both.")] = graph.DOWN,
    reverse: Annotated[bool, Option("--reverse", help="The same as --direction up.")] = False,
    max_depth: Annotated[int, Option("--max-depth", "-d", min=1)] = 50,
    kind: LinkType = None,
    status: Annotated[options.Texts, Option(help="Only these, and the way to them.")] = None,
    form: Annotated[str, Option("--format", help="json, mermaid or dot.")] = "",
) -> None:
    """Show what an issue depends on, all the way down."""
    invocation, nodes = options.invocation_of(context), []
    invocation.json |= form.lower() == "json"
    ways = {way: [way] for way in graph.SIDES} | {"both": [graph.UP, graph.DOWN]}
    with invocation.reading() as db:
        root = lookup.get(db, issue_id)
        statuses = selection.as_filter(db, selection.Selection(status)).statuses
        for way in parse.choice("direction", graph.UP if reverse else direction, ways):
            found = graph.tree(db, root, _side(way, kind), max_depth)
            nodes += graph.with_status(found, statuses) if statuses else found
    once = list({node.issue.id: node for node in nodes}.values())
    issues = [node.issue for node in once]
    lines = diagrams.formatted(issues, form) if form and not invocation.json else None
    replies.answer(invocation, list(map(_node_json, once)), lines or map(_node_line, nodes))


@dep.command()
def cycles(context: typer.Context) -> None:
    """Find issues that wait for each other. A merge or an import can bring those in."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        found = graph.cycles(db)
    lines = list(map(replies.cycle, found))
    lines.append("Break each with `bd dep remove`." if found else "No cycles.")
    replies.answer(invocation, [list(map(shapes.plain, cycle)) for cycle in found], lines)


@commands.command()
def repair_deps(
    context: typer.Context, fix: Annotated[bool, Option("--fix", help="Remove them.")] = False
) -> None:
    """Find dependencies on issues that are missing or deleted."""
    invocation = options.invocation_of(context)
    with invocation.writing() if fix else invocation.reading() as db:
        orphans = graph.orphans(db)
        if fix:
            graph.cut(db, orphans)
    lines = [f"{edge.issue_id} depends on {edge.depends_on_id}, which is gone" for edge in orphans]
    total = counted(len(orphans), "dangling link")
    hint = " `bd repair-deps --fix` removes them." if orphans else ""
    lines.append(f"✓ Removed {total}." if fix else f"Found {total}.{hint}")
    found = {"orphans_found": len(orphans), "orphans": [edge._asdict() for edge in orphans]}
    replies.answer(invocation, found | {"fixed": len(orphans) if fix else 0}, lines)


def _side(direction: str, kind: str | None) -> graph.Side:
    side = parse.choice("direction", direction, graph.SIDES)
    wanted = kind and (model.keyword(kind), link_types.intended(kind))
    return lambda detail: [link for link in side(detail) if not wanted or link.kind in wanted]


def _edge(issue: model.Issue, link: Link) -> model.Json:
    edges = {(it["depends_on_id"], it["type"]): it for it in issue.dependencies}
    return edges[link.issue.id, link.kind]


def _node_json(node: graph.Node) -> model.Json:
    place = {"depth": node.depth, "parent_id": node.parent_id, "truncated": node.truncated}
    return shapes.plain(node.issue) | place | ({"edge_from_parent": node.kind} if node.kind else {})


def _node_line(node: graph.Node) -> str:
    line = replies.headline(node.issue) + (" …" if node.truncated else "")
    return f"{'  ' * (node.depth - 1)}└ {line} ({node.kind})" if node.depth else line
