"""`bd where`, `info`, `migrate`, `version`, `completion` and `help`."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage import VERSION
from storage.cli import replies
from storage.cli.flags import options
from storage.cli.invocation import Invocation
from storage.database import SCHEMA_VERSION
from storage.model import Json
from storage.terminal import counted
from storage.tracker import ids, parse, queries

commands = typer.Typer()

# Clients take the first number that `bd version` prints for the version of Beads.
BEADS_VERSION = "0.62.0"
SHELLS = {name: name for name in ("bash", "zsh", "fish")}


@commands.command()
def where(context: typer.Context) -> None:
    """Say which tracker serves this folder."""
    invocation = options.invocation_of(context)
    locations = _locations(invocation)
    replies.answer(invocation, locations, [locations["path"], f"  prefix: {locations['prefix']}"])


@commands.command()
def info(
    context: typer.Context,
    schema: Annotated[bool, Option("--schema", help="The database's tables too.")] = False,
) -> None:
    """Describe the tracker."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        total = queries.count(db)
    database = invocation.session.database
    shared = {"shared_database": str(database)} if database.is_shared else {}
    facts = _locations(invocation) | shared | {"mode": "direct", "issue_count": total}
    lines = [f"{name.replace('_', ' ').capitalize()}: {value}" for name, value in facts.items()]
    if schema:
        from storage.schema import metadata

        tables = sorted(metadata.tables)
        facts["schema"] = {"schema_version": SCHEMA_VERSION, "tables": tables}
        lines += [f"Schema: version {SCHEMA_VERSION}", f"Tables: {', '.join(tables)}"]
    replies.answer(invocation, facts, lines)


@commands.command(hidden=True)
def ping(context: typer.Context) -> None:
    """Fail unless the tracker can be read."""
    invocation = options.invocation_of(context)
    invocation.session.refresh()
    replies.answer(invocation, {"status": "ok"}, ["✓ The tracker answers."])


@commands.command(hidden=True)
def migrate(
    context: typer.Context,
    only_looking: Annotated[bool, Option("--inspect", "--dry-run", hidden=True)] = False,
    yes: Annotated[bool, Option("--yes", hidden=True)] = False,
) -> None:
    """Report the schema's version. Opening the database migrates it, so nothing is ever pending."""
    invocation = options.invocation_of(context)
    with invocation.reading() as db:
        total = queries.count(db)
    replies.answer(
        invocation,
        {"current_state": {"schema_version": SCHEMA_VERSION, "issue_count": total}, "pending": []},
        [f"The database is up to date: schema {SCHEMA_VERSION}, {counted(total, 'issue')}."],
    )


@commands.command()
def version(context: typer.Context) -> None:
    """Print the version of Beads that this follows, and vc's own."""
    replies.answer(
        options.invocation_of(context),
        {"version": BEADS_VERSION, "build": f"vc {VERSION}"},
        [f"bd version {BEADS_VERSION} (vc {VERSION})"],
    )


@commands.command()
def completion(
    context: typer.Context, shell: Annotated[str, Argument(help="bash, zsh or fish.")]
) -> None:
    """Print the script for a shell: source <(bd completion bash)."""
    from typer.completion import shell_complete

    instruction = f"source_{parse.choice('shell', shell, SHELLS)}"
    shell_complete(context.find_root().command, {}, "bd", "_BD_COMPLETE", instruction)


@commands.command("help", hidden=True)
def help_(context: typer.Context, words: Annotated[options.Texts, Argument()] = None) -> None:
    """The same as --help."""
    root = context.find_root().command
    root.main([*(words or ()), "--help"], "bd", standalone_mode=False, obj=context.obj)


def _locations(invocation: Invocation) -> Json:
    workspace = invocation.session.workspace
    with invocation.reading() as db:
        prefix = ids.prefix(db)
    return {
        "path": workspace.folder,
        "prefix": prefix,
        "database_path": workspace.database,
        "jsonl_path": workspace.issue_file,
    }
