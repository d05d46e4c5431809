"""`bd remember`, `bd memories` and `bd forget`."""

from typing import Annotated

import typer
from typer import Argument, Option

from storage import memories
from storage.cli import replies
from storage.cli.flags import options
from storage.terminal import one_line

commands = typer.Typer()


@commands.command()
def remember(
    context: typer.Context,
    text: str,
    key: Annotated[str, Option(help="Replaces that memory. Else the text's first words.")] = "",
) -> None:
    """Keep a fact, which `bd prime` then tells every agent."""
    invocation = options.invocation_of(context)
    invocation.require_the_right_to_write()
    old = memories.recall(invocation.session, "").get(key.strip(), "")
    key = memories.remember(invocation.session, text, key)
    if old not in text:
        replies.warn([f"replaced the memory {key}. The old text:\n{old}"])
    invocation.confirm(
        {"key": key, "value": text, "action": "remembered"}, one_line(f"Remembered [{key}]: {text}")
    )


@commands.command("memories")
def list_(context: typer.Context, text: Annotated[str, Argument()] = "") -> None:
    """List the memories, or those that hold some text."""
    invocation = options.invocation_of(context)
    found = memories.recall(invocation.session, text)
    lines = [one_line(f"[{key}] {value}") for key, value in found.items()]
    replies.answer(invocation, found, lines or ["No memories found. `bd remember TEXT` keeps one."])


@commands.command()
def recall(context: typer.Context, key: str) -> None:
    """Print one memory in full."""
    invocation = options.invocation_of(context)
    replies.found(invocation, key, memories.recall(invocation.session).get(key, ""), "bd memories")


@commands.command()
def forget(context: typer.Context, key: str) -> None:
    """Remove a memory."""
    invocation = options.invocation_of(context)
    invocation.require_the_right_to_write()
    value = memories.forget(invocation.session, key)
    invocation.confirm({"key": key, "deleted": "true"}, one_line(f"Forgot [{key}]: {value}"))
