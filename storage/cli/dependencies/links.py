"""The commands that add and remove links: `bd dep add`, `remove`, `relate` and `unrelate`."""

from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from storage.cli import fields, replies, writes
from storage.cli.flags import options
from storage.cli.flags.options import Text
from storage.cli.invocation import Invocation
from storage.errors import InvalidInput
from storage.model import BLOCKS, RELATED, Json
from storage.tracker import dependencies, filing, link_types, lookup, write_warnings

RELATES_TO = "relates-to"


class AddUnlessNamed(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """`bd dep A --blocks B` is `bd dep add A --blocks B`."""
        is_short = args[0] not in self.commands and any(
            word.partition("=")[0] in ("--blocks", "-b") for word in args
        )
        return super().resolve_command(ctx, ["add", *args] if is_short else args)


commands = typer.Typer()  # Beads has these at the top too
of_dep = typer.Typer()

Waiting = Annotated[str, Argument(metavar="ID", help="The issue that waits, or the child.")]
Awaited = Annotated[str, Argument(metavar="DEPENDS_ON", help="Its blocker, or the parent.")]
Other = Annotated[str, Argument(metavar="OTHER")]


@commands.command("link", hidden=True)
@of_dep.command()
def add(
    context: typer.Context,
    issue_id: Annotated[Text, Argument(metavar="ID", help="It waits, or is the child.")] = None,
    depends_on: Annotated[Text, Argument(metavar="DEPENDS_ON", help="Blocker or parent.")] = None,
    kind: Annotated[
        str, Option("--type", "-t", help="blocks, parent-child, related, discovered-from, ...")
    ] = BLOCKS,
    blocked_by: Annotated[Text, Option("--blocked-by", "--depends-on", hidden=True)] = None,
    blocks: Annotated[Text, Option("--blocks", "-b", help="The reverse: it waits for ID.")] = None,
    file: Annotated[Text, Option(help='Lines of {"from": ID, "to": ID}; - is stdin.')] = None,
    # In Beads too this skips only a second look: a cycle is refused all the same.
    no_cycle_check: Annotated[bool, Option("--no-cycle-check", hidden=True)] = False,
) -> None:
    """Make the first issue depend on the second."""
    invocation, others = options.invocation_of(context), (depends_on, blocked_by, blocks)
    answer: Json
    match [it for it in others if it]:
        case [] if file and not issue_id:
            added = _add(invocation, _links_in(fields.text_in(file), kind))
            answer = {"count": len(added), "dependencies": added}
        case [other] if issue_id and not file:
            waiting, awaited = (other, issue_id) if blocks else (issue_id, other)
            [answer] = added = _add(invocation, [(waiting, awaited, kind)])
            if blocks:
                answer |= {"blocker_id": answer["depends_on_id"], "blocked_id": answer["issue_id"]}
        case _:
            context.fail("Name two issues, first the one that waits, or else give --file.")
    line = "✓ Added dependency: {issue_id} depends on {depends_on_id} ({type})"
    invocation.confirm(answer | {"status": "added"}, *map(line.format_map, added))


@of_dep.command()
@of_dep.command("rm", hidden=True)
def remove(context: typer.Context, issue_id: Waiting, depends_on: Awaited) -> None:
    """Remove a dependency."""
    invocation = options.invocation_of(context)
    with invocation.writing() as db:
        issue = lookup.get(db, issue_id)
        target = filing.target_id(db, issue, depends_on)
        warnings = writes.warnings_about(db, [issue], [dependencies.remove(db, issue, target)])
    replies.warn(warnings)
    invocation.confirm(
        {"issue_id": issue.id, "depends_on_id": target, "status": "removed"},
        f"✓ Removed dependency: {issue.id} no longer depends on {target}",
    )


@commands.command(hidden=True)
@of_dep.command()
def relate(context: typer.Context, issue_id: options.Id, other: Other) -> None:
    """Link two issues both ways, without making either wait."""
    invocation = options.invocation_of(context)
    link, _ = _add(invocation, [(issue_id, other, RELATES_TO), (other, issue_id, RELATES_TO)])
    one, two = link["issue_id"], link["depends_on_id"]
    invocation.confirm({"id1": one, "id2": two, "related": True}, f"✓ Related {one} and {two}")


@commands.command(hidden=True)
@of_dep.command()
def unrelate(context: typer.Context, issue_id: options.Id, other: Other) -> None:
    """Undo `bd dep relate`."""
    invocation = options.invocation_of(context)
    with invocation.writing() as db:
        one, two = lookup.get(db, issue_id), lookup.get(db, other)
        related = [
            (issue, target.id)
            for issue, target in ((one, two), (two, one))
            if dependencies.edge_type(issue, target.id) in (RELATES_TO, RELATED)
        ]
        if not related:
            raise InvalidInput(f"{one.id} is not related to {two.id}. See `bd show {one.id}`.")
        for issue, target_id in related:
            dependencies.remove(db, issue, target_id)
    answer = {"id1": one.id, "id2": two.id, "unrelated": True}
    invocation.confirm(answer, f"✓ Unrelated {one.id} and {two.id}")


def _add(invocation: Invocation, links: list[tuple[str, str, str]]) -> list[Json]:
    actor, added, warnings = invocation.who(), [], []
    with invocation.writing() as db:
        for issue_id, depends_on, spelled in links:
            issue, kind = lookup.get(db, issue_id), link_types.as_typed(spelled)
            target = filing.target_id(db, issue, depends_on)
            linked = dependencies.add(db, issue, target, kind, actor=actor)
            warnings += write_warnings.about(db, [issue], [linked])
            added.append({"issue_id": issue.id, "depends_on_id": target, "type": kind})
    replies.warn(warnings)
    return added


def _links_in(text: str, usual_kind: str) -> list[tuple[str, str, str]]:
    links = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            get = fields.object_in(line, f"Line {number}").get
            waiting, awaited = get("from") or get("issue_id"), get("to") or get("depends_on_id")
            if not (waiting and awaited):
                raise InvalidInput(f'Line {number} lacks "from" or "to". Give both ids.')
            links.append((str(waiting), str(awaited), str(get("type") or usual_kind)))
    if not links:
        raise InvalidInput('The file has no links. Give each a line: {"from": ID, "to": ID}.')
    return links
