"""`bd graph`."""

from collections.abc import Iterator
from typing import Annotated

import typer
from typer import Argument, Option

from storage.cli import replies, shapes
from storage.cli.answers import NO_ISSUES
from storage.cli.dependencies import diagrams
from storage.cli.flags import options
from storage.cli.invocation import Invocation
from storage.model import Issue, Json
from storage.tracker import graph as links
from storage.tracker import layers, lookup, readiness

commands = typer.Typer()


@commands.command()
def graph(
    context: typer.Context,
    issue_id: Annotated[options.Text, Argument(metavar="[ID]", help="Or check: any cycle?")] = None,
    everything: Annotated[bool, Option("--all", help="Every unfinished issue.")] = False,
    dot: Annotated[bool, Option("--dot", help="For Graphviz.")] = False,
    in_layers: Annotated[bool, Option("--compact", "--box", hidden=True)] = False,
) -> None:
    """Show linked issues in the order in which they can be done."""
    invocation = options.invocation_of(context)
    if bool(issue_id) == everything:
        context.fail("Give either an id or --all.")
    if issue_id == "check":
        _check(invocation)
        return
    with invocation.reading() as db:
        if issue_id:
            issues = layers.linked_to(db, lookup.get(db, issue_id))
        else:
            issues = readiness.unfinished_issues(db)
    answer = _with_layout(issues) if issue_id else list(map(_component, layers.components(issues)))
    replies.answer(invocation, answer, diagrams.dot(issues) if dot else _lines(issues))


def _check(invocation: Invocation) -> None:
    with invocation.reading() as db:
        cycles = links.cycles(db)
    ids = [[issue.id for issue in cycle] for cycle in cycles]
    answer = {"clean": not cycles, "cycles": ids, "summary": {"cycle_count": len(cycles)}}
    lines = [f"Cycle: {replies.cycle(cycle)}" for cycle in cycles]
    replies.answer(invocation, answer, lines or ["No cycles."])
    raise typer.Exit(1 if cycles else 0)


def _lines(issues: list[Issue]) -> Iterator[str]:
    blockers = layers.blockers_among(issues)
    if not issues:
        yield NO_ISSUES
    for number, layer in enumerate(layers.layered(issues)):
        yield f"Layer {number}"
        for issue in layer:
            after = ", ".join(blockers[issue.id])
            yield f"  {replies.headline(issue)}" + (f" (after {after})" if after else "")


def _with_layout(issues: list[Issue]) -> Json:
    blockers, layered = layers.blockers_among(issues), layers.layered(issues)
    plain = {issue.id: shapes.plain(issue) for issue in issues}
    ids = [[issue.id for issue in layer] for layer in layered]
    nodes = {
        it: {"Issue": plain[it], "Layer": number, "Position": place, "DependsOn": blockers[it]}
        for number, layer in enumerate(ids)
        for place, it in enumerate(layer)
    }
    layout = {"Nodes": nodes, "Layers": ids, "MaxLayer": len(ids) - 1, "RootID": issues[0].id}
    return {"root": plain[issues[0].id], "issues": list(plain.values()), "layout": layout}


def _component(issues: list[Issue]) -> Json:
    plain = {issue.id: shapes.plain(issue) for issue in issues}
    return {
        "Root": plain[issues[0].id],
        "Issues": list(plain.values()),
        "Dependencies": diagrams.edges_among(issues),
        "IssueMap": plain,
    }
