"""`bd duplicates`."""

from typing import Annotated

import typer
from typer import Option

from storage.cli import options, shapes
from storage.cli.invocation import Invocation
from storage.terminal import write_json
from storage.tracker import lookup, parse, similarity
from storage.tracker.duplicates import LIKELY, Group, likely_groups
from storage.tracker.merging import merge_into

commands = typer.Typer()


@commands.command()
def duplicates(
    context: typer.Context,
    merge: Annotated[options.Texts, Option(help="Close these as duplicates.", metavar="ID")] = None,
    into: Annotated[options.Text, Option(help="Of this issue.", metavar="ID")] = None,
    threshold: Annotated[float, Option(help="How alike, from 0 to 1.", min=0, max=1)] = LIKELY,
) -> None:
    """List likely duplicates, or merge those that you name."""
    invocation = options.invocation_of(context)
    if bool(merge) != bool(into):
        context.fail("Give both: --merge ID --into ID.")
    if merge and into:
        _merge(invocation, parse.words(merge), into)
        return
    invocation.session.refresh()
    similarity.update_index(invocation.session.database)
    with invocation.reading() as db:
        groups = likely_groups(db, threshold)
    if invocation.json:
        write_json(list(map(_as_json, groups)))
    else:
        _show(groups)


def _merge(invocation: Invocation, ids: list[str], into: str) -> None:
    actor = invocation.who()
    with invocation.writing() as db:
        merged = [
            merge_into(db, lookup.get(db, it), lookup.get(db, into), actor=actor) for it in ids
        ]
    lines = (f"✓ Merged {issue.id} into {into}" for issue in merged)
    invocation.confirm([shapes.plain(issue) for issue in merged], *lines)


def _as_json(group: Group) -> dict[str, object]:
    copies = [shapes.plain(issue) | {"score": round(score, 3)} for issue, score in group.copies]
    return {"original": shapes.plain(group.original), "duplicates": copies}


def _show(groups: list[Group]) -> None:
    from storage.cli.display import cell, show, table

    for original, copies in groups:
        rows = [(f"{score:.2f}", cell(it.id, "cyan"), it.title) for it, score in copies]
        first = ("", cell(original.id, "cyan"), cell(original.title, "bold"))
        show(table(("Score", "ID", "Title"), [first, *rows], header=False), "")
    hint = "Check that they are duplicates. Then: bd duplicates --merge ID --into ID"
    show(hint if groups else "No likely duplicates.")
