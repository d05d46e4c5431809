"""`bd codex-hook`, which the `.codex/hooks.json` that Beads writes calls at four events."""

import hashlib
import os
import sys
from enum import StrEnum
from pathlib import Path

import typer

from storage import codec
from storage.cli.agents import guides
from storage.cli.flags import options
from storage.cli.invocation import read_input
from storage.errors import InvalidInput
from storage.workspace import has_tracker

commands = typer.Typer()


class Event(StrEnum):
    START = "SessionStart"
    BEFORE_COMPACTING = "PreCompact"
    COMPACTED = "PostCompact"
    PROMPT = "UserPromptSubmit"


@commands.command("codex-hook", hidden=True)
def codex_hook(context: typer.Context, event: Event) -> None:
    """Give Codex the text of `bd prime`: at the start, and again after it has compacted."""
    marker = _marker(_session_id())
    if not has_tracker():
        return
    if event is Event.COMPACTED:  # this hook cannot add context, so the next prompt's does
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    elif event is Event.START or (event is Event.PROMPT and marker.exists()):
        if marker.exists():  # first, so that a broken tracker does not fail every prompt
            marker.unlink()
        guides.add_context(event, guides.briefing(options.invocation_of(context)))


def _session_id() -> str:
    message = b"" if sys.stdin and sys.stdin.isatty() else read_input("-")
    try:
        return ascii(codec.parse(message.decode().strip() or "{}").get("session_id"))
    except ValueError as error:
        raise InvalidInput(f"Cannot read the input: {error}. Give Codex's event as JSON.") from None


def _marker(session_id: str) -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache, "vc", "compacted", hashlib.sha256(session_id.encode()).hexdigest())
