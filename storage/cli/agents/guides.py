"""`bd prime`, `bd quickstart` and `bd onboard`: the tracker, explained to agents and people."""

from typing import Annotated

import typer
from typer import Option

from storage import memories
from storage.cli import replies
from storage.cli.flags import options
from storage.cli.invocation import Invocation
from storage.terminal import one_line, write_json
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

STEALTH = "\n".join(line for line in PRIME.split("\n") if "bd sync" not in line)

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
    one_length: Annotated[bool, Option("--full", "--mcp", "--export", hidden=True)] = False,
    hook_json: Annotated[
        bool, Option("--hook-json", help="As a SessionStart hook answers.")
    ] = False,
    stealth: Annotated[bool, Option("--stealth", help="Say nothing of committing.")] = False,
    memories_only: Annotated[bool, Option("--memories-only", help="Only the memories.")] = False,
) -> None:
    """Tell an agent the workflow and the project's memories."""
    invocation = options.invocation_of(context)
    text = briefing(invocation, "" if memories_only else STEALTH if stealth else PRIME)
    if hook_json:
        add_context("SessionStart", text)
    elif text or invocation.json:
        _print(context, text)


def briefing(invocation: Invocation, workflow: str = PRIME) -> str:
    if not has_tracker():  # agents' start-up hooks call this in every project
        return ""
    known = memories.recall(invocation.session)
    facts = "".join(f"\n- {one_line(f'[{key}] {value}')}" for key, value in known.items())
    return f"{workflow}\n\n## Memories{facts}".lstrip() if facts else workflow


def add_context(event: str, text: str) -> None:
    """Answer a hook of Claude Code, Codex or Gemini CLI with text for the model."""
    write_json({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}})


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
