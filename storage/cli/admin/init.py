"""`bd init`."""

import os
from typing import Annotated

import typer
from typer import Option

from storage import transfer
from storage.cli.flags import options
from storage.cli.flags.options import Text
from storage.workspace import sandbox_guarding, workspace_to_create

commands = typer.Typer()

# `bd init` installs no hooks, writes no AGENTS.md, asks nothing, reads the file and may repeat.
ALWAYS_SO = ("--skip-hooks", "--skip-agents", "--non-interactive", "--from-jsonl", "--force")


@commands.command()
def init(
    context: typer.Context,
    prefix: Annotated[
        Text, Option("--prefix", "-p", help="How ids start. Else the folder's name.")
    ] = None,
    skip_hooks: Annotated[bool, Option(*ALWAYS_SO, hidden=True)] = False,
    server_port: Annotated[Text, Option(hidden=True)] = None,  # we start no server
    stealth: Annotated[
        bool, Option("--stealth", "--setup-exclude", help="Keep the tracker out of git.")
    ] = False,
) -> None:
    """Make a tracker here. Safe to repeat."""
    invocation, workspace = options.invocation_of(context), workspace_to_create()
    if invocation.readonly or sandbox_guarding(workspace):
        invocation.require_the_right_to_write()
    if stealth:
        transfer.keep_out_of_git(workspace)
    chosen = transfer.initialise(workspace, prefix)
    invocation.confirm(
        {"path": workspace.folder, "prefix": chosen},
        f"✓ The tracker is in {os.path.relpath(workspace.folder)}; ids look like {chosen}-a1b2.",
        *(["Git ignores it, so it stays in this clone."] if stealth else []),
        'File an issue with `bd create "A title"`.',
    )


@commands.command(hidden=True)
def bootstrap(
    context: typer.Context,
    yes: Annotated[bool, Option("--yes", "-y", "--non-interactive", hidden=True)] = False,
) -> None:
    """The same as init, which a clone does not need."""
    init(context)
