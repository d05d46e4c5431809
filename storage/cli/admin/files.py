"""`bd import` and `bd export`."""

import sys
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from storage import transfer
from storage.cli.flags import options
from storage.cli.flags.filtering import Filtering
from storage.cli.flags.options import Text
from storage.cli.invocation import read_input
from storage.codec import encode
from storage.inputs import ISSUE_FILE
from storage.terminal import counted
from storage.tracker import queries, selection

commands = typer.Typer()

STANDARD_STREAM = "-"
# An import keeps both issues of a collision, and deletes only for a tombstone in the file.
FROM_OLD_HOOKS = (
    *("--resolve-collisions", "--no-git-history"),
    *("--protect-left-snapshot", "--ignore-deletions"),
)
# An export has every record.
EVERYTHING = ("--all", "--include-infra", "--include-memories", "--force")


@commands.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Text, Argument(help="Else stdin.")] = None,
    input_file: Annotated[Text, Option("--input", "-i", help="The same as FILE.")] = None,
    force: Annotated[bool, Option("--force", help="Let its lines win, even older ones.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count what would change.")] = False,
    orphan_handling: Annotated[Literal["allow"] | None, Option(hidden=True)] = None,
    always_so: Annotated[bool, Option(*FROM_OLD_HOOKS, hidden=True)] = False,
) -> None:
    """Import a JSONL file: all of it, or nothing."""
    invocation = options.invocation_of(context)
    if (file and input_file) or (not file and not input_file and sys.stdin.isatty()):
        context.fail("Name one file to import, or pipe it in.")
    if not dry_run:
        invocation.require_the_right_to_write()
    path, session = file or input_file or STANDARD_STREAM, invocation.session
    piped = path == STANDARD_STREAM
    name = "the input" if piped else path
    own = transfer.is_own_file(session.workspace, sys.stdin.fileno() if piped else path)
    if dry_run:
        content = read_input(path, ISSUE_FILE)
        result = transfer.preview_import(session, content, name, own=own, force=force)
    elif own:
        result = transfer.import_own_file(session, force=force)
    else:
        result = transfer.import_content(session, read_input(path, ISSUE_FILE), name, force=force)
    counts = f"{result.created} new, {result.updated} updated, {result.unchanged} unchanged."
    lines = [f"{'Would import' if dry_run else '✓ Imported'}: {counts}"]
    if result.outdated:
        older = counted(result.outdated, "outdated line")
        lines.append(f"Passed over {older}; `bd import --force` lets such lines win.")
    invocation.confirm(result._asdict(), *lines)


@commands.command(cls=Filtering)
def export(
    context: typer.Context,
    output: Annotated[str, Option("--output", "-o", help="- is stdout.")] = STANDARD_STREAM,
    status: options.Statuses = None,
    kind: options.Kinds = None,
    assignee: options.Assignee = None,
    labels: options.AllLabels = None,
    any_labels: options.AnyLabels = None,
    ids: options.OnlyIds = None,
    parent: Annotated[Text, Option(help="Only this issue's children.")] = None,
    priority: options.Priority = None,
    no_memories: Annotated[bool, Option("--no-memories", hidden=True)] = False,
    only_format: Annotated[
        Literal["jsonl", "json"], Option("--format", "-f", hidden=True)
    ] = "jsonl",
    always_so: Annotated[bool, Option(*EVERYTHING, hidden=True)] = False,
) -> None:
    """Write every issue as JSONL, or those that match."""
    invocation, asked = options.invocation_of(context), options.given_selection(context)
    session, piped = invocation.session, output == STANDARD_STREAM
    if own := transfer.is_own_file(session.workspace, sys.stdout.fileno() if piped else output):
        invocation.require_the_right_to_write()
        transfer.export_to_own_file(session)
    with session.reading() as db:
        keep = selection.as_filter(db, asked)
        number, part = queries.count(db, keep), None
        if no_memories or keep != selection.as_filter(db, selection.Selection()):
            issues = queries.matching(db, keep, order=queries.ID_ORDER)
            part = "".join(f"{encode(issue)}\n" for issue in issues).encode()
    if own:
        if part is not None:
            context.fail("The tracker's own file keeps every issue. Export a part to another file.")
    elif piped:
        sys.stdout.buffer.write(transfer.exported(session) if part is None else part)
    else:
        transfer.export_to(session, output, part)
    if not piped:
        invocation.confirm(
            {"path": output, "exported": number},
            f"✓ Exported {counted(number, 'issue')} to {output}",
        )
