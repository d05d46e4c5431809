"""`bd sync`, and the stubs of Beads' `bd dolt` and `bd hooks`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from storage.cli import replies
from storage.cli.flags import options
from storage.cli.invocation import Invocation
from storage.cli.refused.commands import IN_GIT
from storage.errors import InvalidInput
from storage.sync import Sync
from storage.terminal import counted

commands = typer.Typer()
git_hooks = typer.Typer(help="Stand in for Beads' git hooks.")
commands.add_typer(git_hooks, name="hooks", hidden=True)

ANY_ARGUMENTS = {"allow_extra_args": True, "ignore_unknown_options": True}
UNCHANGED = "No change to commit."
IGNORED = "Git ignores the issue file, so there is nothing to commit."


@commands.command()
def sync(
    context: typer.Context,
    message: Annotated[str, Option("--message", "-m")] = "Update the issues",
    pull: Annotated[bool, Option("--pull/--no-pull", help="Then pull the branch.")] = False,
    push: Annotated[bool, Option("--push/--no-push", help="Then push the branch.")] = False,
    flush_only: Annotated[
        bool, Option("--flush-only", "--squash", help="Only write the file.")
    ] = False,
    import_only: Annotated[
        bool, Option("--import-only", "--import", help="Only read the file.")
    ] = False,
    full: Annotated[bool, Option("--full", hidden=True)] = False,
    look: Annotated[
        bool, Option("--dry-run", "--status", help="Only say whether there is a change to commit.")
    ] = False,
    always_so: Annotated[
        bool, Option("--export", "--force", "--no-git-history", hidden=True)
    ] = False,
) -> None:
    """Commit the issue file, and nothing else."""
    invocation = options.invocation_of(context)
    if full:  # as in Beads, --no-pull and --no-push leave a step out
        pull, push = (not _is_given(context, it) or context.params[it] for it in ("pull", "push"))
    if look:
        _say_what_waits(invocation)
        return
    if not import_only:
        invocation.require_the_right_to_write()
    if flush_only or import_only:
        if pull or push:
            context.fail("--flush-only and --import-only leave git alone: drop --pull and --push.")
        (invocation.session.flush if flush_only else invocation.session.refresh)()
        waits = flush_only and invocation.session.workspace.git_is_midway()
        done = "Changes wait in the database until the merge or rebase is finished."
        invocation.confirm({"commit": None}, done if waits else "✓ Done, without a commit.")
        return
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
    idle = IGNORED if repository.is_ignored() else UNCHANGED
    invocation.confirm(
        {"commit": commit, "pulled": pull, "pushed": push, "waiting": sum(waiting.values())},
        f"✓ Committed the issues as {commit[:7]}{where}." if commit else idle,
        *(line for line, done in (("✓ Pulled.", pull), ("✓ Pushed.", push)) if done),
        *(
            f"{counted(number, 'landing')} waiting on {target}; see `vc accept`."
            for target, number in waiting.items()
        ),
    )


@commands.command(hidden=True, context_settings=ANY_ARGUMENTS)
def dolt() -> None:
    """Say what takes the place of Dolt."""
    raise InvalidInput(f"{IN_GIT} `bd sync` commits them; add --pull or --push.")


@git_hooks.command("install", context_settings=ANY_ARGUMENTS)
@git_hooks.command("list")
def hooks(context: typer.Context) -> None:
    """Say that there are no hooks to install: the file is always current."""
    options.invocation_of(context).confirm({"hooks": []}, "This bd needs no git hooks.")


@commands.command(hidden=True, context_settings=ANY_ARGUMENTS)
@git_hooks.command("run", context_settings=ANY_ARGUMENTS)
def hook() -> None:
    """Let the git hooks that Beads left behind pass."""


def _is_given(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def _say_what_waits(invocation: Invocation) -> None:
    repository = Sync(invocation.session)
    if repository.is_ignored():
        replies.answer(invocation, {"pending": False}, [IGNORED])
        return
    pending = repository.has_changes() or repository.has_unwritten_changes()
    line = "The issues have changes to commit." if pending else UNCHANGED
    replies.answer(invocation, {"pending": pending}, [line])
