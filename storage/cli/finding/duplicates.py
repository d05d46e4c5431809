"""`bd duplicates` and `bd find-duplicates`."""

from typing import Annotated

import typer
from typer import Option

from storage.cli import replies, shapes
from storage.cli.flags import options
from storage.cli.invocation import Invocation
from storage.terminal import write_json
from storage.tracker import lookup, parse, selection, similarity
from storage.tracker.duplicates import LIKELY, Group, identical_groups, likely_groups
from storage.tracker.merging import merge_into

commands = typer.Typer()

_METHODS = {"mechanical": "mechanical"}
Threshold = Annotated[float, Option(help="How alike, from 0 to 1.", min=0, max=1)]


@commands.command()
def duplicates(
    context: typer.Context,
    merge: Annotated[options.Texts, Option(help="Close these as duplicates.", metavar="ID")] = None,
    into: Annotated[options.Text, Option(help="Of this issue.", metavar="ID")] = None,
    threshold: Threshold = LIKELY,
    auto_merge: Annotated[
        bool, Option("--auto-merge", help="Merge those whose texts are identical.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be merged.")] = False,
) -> None:
    """List likely duplicates, or merge those that you name."""
    invocation = options.invocation_of(context)
    if bool(merge) != bool(into):
        context.fail("Give both: --merge ID --into ID.")
    if merge or auto_merge or dry_run:
        _merge(invocation, [(it, into or "") for it in parse.words(merge)], dry_run=dry_run)
    elif invocation.json:
        write_json(list(map(_as_json, _groups(invocation, threshold))))
    else:
        _show(_groups(invocation, threshold))


@commands.command(hidden=True)
def find_duplicates(
    context: typer.Context,
    threshold: Threshold = LIKELY,
    status: options.Statuses = None,
    limit: options.Limit = selection.LIST_LIMIT,
    method: Annotated[str, Option(help="The only one: bd asks no model.")] = "mechanical",
) -> None:
    """List likely duplicates in pairs."""
    invocation, method = options.invocation_of(context), parse.choice("method", method, _METHODS)
    groups = _groups(invocation, threshold, status)
    found = [(group.original, *copy) for group in groups for copy in group.copies]
    found = sorted(found, key=lambda pair: -pair[2])[: limit or None]
    pairs = [
        {"issue_a_id": a.id, "issue_b_id": b.id, "issue_a_title": a.title, "issue_b_title": b.title}
        | {"similarity": round(score, 3), "method": method}
        for a, b, score in found
    ]
    lines = [f"{score:.2f}  {replies.named(a)}\n      {replies.named(b)}" for a, b, score in found]
    answer = {"pairs": pairs, "count": len(pairs), "method": method, "threshold": threshold}
    replies.answer(invocation, answer, lines or ["No likely duplicates."])


def _groups(invocation: Invocation, threshold: float, status: options.Texts = None) -> list[Group]:
    invocation.session.refresh()
    similarity.update_index(invocation.session.database)
    with invocation.reading() as db:
        keep = selection.as_filter(db, selection.Selection(status)) if status else None
        return likely_groups(db, threshold, keep)


def _merge(invocation: Invocation, pairs: list[tuple[str, str]], *, dry_run: bool) -> None:
    """Merge each duplicate into its original. With no pairs, merge the identical issues."""
    actor, merged = invocation.who(), []
    with invocation.reading() if dry_run else invocation.writing() as db:
        pairs = pairs or [
            (it.issue.id, group.original.id)
            for group in identical_groups(db)
            for it in group.copies
        ]
        for pair in pairs:
            copy, original = (lookup.get(db, it) for it in pair)
            merged.append(copy if dry_run else merge_into(db, copy, original, actor=actor))
    verb = "Would merge" if dry_run else "✓ Merged"
    lines = [f"{verb} {it.id} into {into}" for it, (_, into) in zip(merged, pairs, strict=True)]
    nothing = "No issues are identical. `bd duplicates` lists the similar ones."
    invocation.confirm([shapes.plain(issue) for issue in merged], *(lines or [nothing]))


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
