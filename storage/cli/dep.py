"""`bd dep` and `bd repair-deps`."""

from typing import Annotated

import typer
from typer import Option

from storage import model
from storage.cli import links, options, replies, shapes
from storage.terminal import counted
from storage.tracker import graph, link_types, lookup, parse
from storage.tracker.relations import details

commands = typer.Typer()
dep = typer.Typer(cls=links.AddUnlessNamed, help="Say, and see, which issue waits for which.")
dep.add_typer(links.of_dep)
commands.add_typer(dep, name="dep")

Direction = Annotated[str, Option(help="down: what it depends on. up: what depends on it.")]


@dep.command("list")
def list_(
    context: typer.Context,
    issue_id: options.Id,
    direction: Direction = graph.DOWN,
    kind: Annotated[options.Text, Option("--type", "-t", help="Only edges of this type.")] = None,
) -> None:
    """List what an issue depends on."""
    invocation, side = options.invocation_of(context), _side(direction)
    with invocation.reading() as db:
        [detail] = details(db, [lookup.get(db, issue_id)])
    wanted = kind and (model.keyword(kind), link_types.intended(kind))
    kept = [link for link in side(detail) if not wanted or link.kind in wanted]
    lines = [f"{replies.headline(link.issue)} ({link.kind})" for link in kept]
    replies.answer(invocation, list(map(shapes.linked, kept)), lines or ["No dependencies."])


@dep.command()
def tree(
    context: typer.Context,
    issue_id: options.Id,
    direction: Direction = graph.DOWN,
    reverse: Annotated[bool, Option("--reverse", help="The same as --direction up.")] = False,
    max_depth: Annotated[int, Option("--max-depth", "-d", min=1)] = 50,
) -> None:
    """Show what an issue depends on, all the way down."""
    invocation, side = options.invocation_of(context), _side(graph.UP if reverse else direction)
    with invocation.reading() as db:
        nodes = graph.tree(db, lookup.get(db, issue_id), side, max_depth)
    replies.answer(invocation, list(map(_node_json, nodes)), map(_node_line, nodes))


@dep.command()
def cycles(context: typer.Context) -> None:
    """Find issues that wait for each other. A merge or an import can bring those in."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        found = graph.cycles(db)
    lines = [" → ".join(issue.id for issue in (*cycle, cycle[0])) for cycle in found]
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


def _side(direction: str) -> graph.Side:
    return parse.choice("direction", direction, graph.SIDES)


def _node_json(node: graph.Node) -> model.Json:
    place = {"depth": node.depth, "parent_id": node.parent_id, "truncated": node.truncated}
    return shapes.plain(node.issue) | place


def _node_line(node: graph.Node) -> str:
    line = replies.headline(node.issue) + (" …" if node.truncated else "")
    return f"{'  ' * (node.depth - 1)}└ {line} ({node.kind})" if node.depth else line
