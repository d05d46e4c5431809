"""`bd prime`, `bd quickstart` and `bd onboard`: the tracker, explained to agents and people."""

from typing import Annotated

import typer
from typer import Option

from storage import memories
from storage.cli import options, replies
from storage.terminal import one_line
from storage.workspace import has_tracker

commands = typer.Typer()

WORKFLOW = """\
## Find work
    bd ready                       open issues that nothing holds up
    bd show ID                     one issue in full
    bd search TEXT                 look before you file: it may be known
    bd list --status in_progress   also: bd blocked, bd dep tree ID, bd stats

## Do it
    bd update ID --claim           take it; fails if someone else has
    bd comment ID TEXT             also: bd note ID TEXT, bd label add ID LABEL
    bd close ID --reason TEXT      --suggest-next says what became ready

## File what you find
    bd create TITLE -d TEXT -t bug -p 1 --deps discovered-from:ID
    bd create TITLE --parent ID    a part of a larger issue
    bd dep add A B                 A waits for B
Types: bug, feature, task, epic, chore. Priorities: 0 (urgent) to 4.

## Save
    bd remember TEXT               keep a fact; also: bd memories, bd forget KEY
    bd sync                        commit .beads/issues.jsonl, and nothing else
Every command takes --json. Nothing is pushed without `bd sync --push`."""

PRIME = f"""\
# Issue tracking with bd

Track this project's work in `bd`, not in to-do lists or markdown files.

{WORKFLOW}"""

QUICKSTART = f"""\
# bd: an issue tracker in one file in git

## Start
    bd init --prefix shop          a clone that has .beads/ needs no init

{WORKFLOW}"""

ONBOARDING = """\
Add this to AGENTS.md or CLAUDE.md:

## Issue tracking

This project tracks its work with `bd`. Run `bd prime` for the workflow.

- `bd ready` finds work, and `bd update ID --claim` takes it.
- `bd create TITLE -d TEXT` files an issue; `bd close ID --reason TEXT` ends it.
- `bd sync` commits the issues."""


@commands.command()
def prime(
    context: typer.Context,
    one_length: Annotated[bool, Option("--full", "--mcp", hidden=True)] = False,
) -> None:
    """Tell an agent the workflow and the project's memories."""
    invocation = options.invocation_of(context)
    if not has_tracker():  # agents' start-up hooks call this in every project
        if invocation.json:
            _print(context, "")
        return
    known = memories.recall(invocation.session)
    facts = "".join(f"\n- {one_line(f'[{key}] {value}')}" for key, value in known.items())
    _print(context, f"{PRIME}\n\n## Memories{facts}" if facts else PRIME)


@commands.command()
def quickstart(context: typer.Context) -> None:
    """Explain the everyday commands."""
    _print(context, QUICKSTART)


@commands.command()
def onboard(context: typer.Context) -> None:
    """Print a few lines for AGENTS.md."""
    _print(context, ONBOARDING)


def _print(context: typer.Context, text: str) -> None:
    replies.answer(options.invocation_of(context), {"text": text}, [text])
