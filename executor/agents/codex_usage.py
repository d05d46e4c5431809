"""Read from Codex's session files what its events omit: the model, an unfinished call's tokens."""

import os
from collections.abc import Iterator
from pathlib import Path

from executor.agents.stream import event_in
from storage.model import Json


def recorded_tokens(session: str | None) -> Json:
    """Return them in the form of `turn.completed`'s `usage`, or {} if none were recorded."""
    tokens: Json = {}
    for record in _records(session):
        match record:
            case {"payload": {"info": {"total_token_usage": dict(total)}}}:
                tokens = total
    return tokens


def recorded_model(session: str | None) -> str | None:
    latest = None
    for record in _records(session):
        match record:
            case {"type": "turn_context", "payload": {"model": str(model)}}:
                latest = model
    return latest


def _records(session: str | None) -> Iterator[Json]:
    folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "sessions")
    for path in folder.glob(f"*/*/*/rollout-*-{session}.jsonl"):
        with path.open("rb") as file:
            yield from map(event_in, file)
