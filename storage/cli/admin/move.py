"""`bd move-to-postgres`."""

import os

import typer

from storage.cli.flags import options
from storage.cli.progress import with_bar
from storage.errors import InvalidInput
from storage.location import VARIABLE, shared_database
from storage.terminal import counted
from storage.workspace import find_workspace

commands = typer.Typer()


@commands.command("move-to-postgres")
def move_to_postgres(context: typer.Context) -> None:
    """Copy this tracker, with its history, into the database that VC_DATABASE_URL names."""
    invocation, workspace = options.invocation_of(context), find_workspace()
    invocation.require_the_right_to_write()
    if not (shared := shared_database()):
        raise InvalidInput(
            f"{VARIABLE} is not set. Set it to the database to move into, as "
            "postgresql://USER:PASSWORD@HOST:5432/DATABASE, and try again."
        )
    from storage.to_postgres.move import move  # needs psycopg, which `shared_database` has found

    moved = move(workspace, shared, with_bar)
    gained = ", ".join(counted(moved.rows[f"{noun}s"], noun) for noun in ("issue", "run", "event"))
    invocation.confirm(
        {"database": str(shared), "issues": moved.issues, "copied": moved.rows},
        f"✓ The tracker is in {shared}, which has {counted(moved.issues, 'issue')}.",
        f"New there: {gained}.",
        f"Keep {VARIABLE} set. Without it, commands go back to "
        f"{os.path.relpath(workspace.database)}, which is as it was.",
    )
