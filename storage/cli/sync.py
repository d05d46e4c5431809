"""`bd sync`, and the stubs of Beads' `bd dolt` and `bd hooks`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from storage.cli import options
from storage.errors import InvalidInput
from storage.sync import Sync
from storage.terminal import counted

commands = typer.Typer()

ANY_ARGUMENTS = {"allow_extra_args": True, "ignore_unknown_options": True}


@commands.command()
def sync(
    context: typer.Context,
    message: Annotated[str, Option("--message", "-m")] = "Update the issues",
    pull: Annotated[bool, Option("--pull/--no-pull", help="Then pull the branch.")] = False,
    push: Annotated[bool, Option("--push/--no-push", help="Then push the branch.")] = False,
    flush_only: Annotated[bool, Option("--flush-only", help="Only write the file.")] = False,
    import_only: Annotated[bool, Option("--import-only", help="Only read the file.")] = False,
) -> None:
    """Commit the issue file, and nothing else."""
    invocation = options.invocation_of(context)
    if flush_only or import_only:
        if pull or push:
            context.fail("--flush-only and --import-only leave git alone: drop --pull and --push.")
        (invocation.session.flush if flush_only else invocation.session.refresh)()
        waits = flush_only and invocation.session.workspace.git_is_midway()
        done = "Changes wait in the database until the merge or rebase is finished."
        invocation.confirm({"commit": None}, done if waits else "✓ Done, without a commit.")
        return
    invocation.require_the_right_to_write()
    repository = Sync(invocation.session)
    repository.require_no_other_copy()
    commit = repository.commit(message)
    if pull:
        repository.pull()
        commit = repository.commit(message) or commit  # importing the pulled file may change it
    if push:
        repository.push()
    waiting = repository.waiting_landings()
    elsewhere = not Path.cwd().is_relative_to(repository.git.folder)
    where = f" in {repository.git.folder}" if elsewhere else ""
    invocation.confirm(
        {"commit": commit, "pulled": pull, "pushed": push, "waiting": sum(waiting.values())},
        f"✓ Committed the issues as {commit[:7]}{where}." if commit else "No change to commit.",
        *(line for line, done in (("✓ Pulled.", pull), ("✓ Pushed.", push)) if done),
        *(
            f"{counted(number, 'landing')} waiting on {target}; see `vc accept`."
            for target, number in waiting.items()
        ),
    )


@commands.command(hidden=True, context_settings=ANY_ARGUMENTS)
def dolt() -> None:
    """Say what takes the place of Dolt."""
    raise InvalidInput(
        "This bd keeps issues in git, not in Dolt. `bd sync` commits them; add --pull or --push."
    )


@commands.command(hidden=True, context_settings=ANY_ARGUMENTS)
def hooks(context: typer.Context) -> None:
    """Let the git hooks that Beads left behind pass: the file is always current."""
    if context.args[:1] != ["run"]:
        raise InvalidInput("This bd needs no git hooks. Delete those that Beads installed.")
