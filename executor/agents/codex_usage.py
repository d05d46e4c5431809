"""Read from Codex's session files what its events omit: the model, an unfinished call's tokens."""

import os
from collections.abc import Iterator
from pathlib import Path

from executor.agents.stream import event_in
from executor.project.repository import Repository
from executor.sandbox.strict.agent_files import sessions_of
from executor.sandbox.strict.places import place_of
from storage.model import Json


def sessions_folder(project: Repository | None = None) -> Path:
    if project and project.settings.confine == "strict":
        return sessions_of(project, "codex").resolve()
    return place_of(".codex/sessions", os.environ).resolve()


def recorded_tokens(session: str | None, folder: Path) -> Json:
    """Return them in the form of `turn.completed`'s `usage`, or {} if none were recorded."""
    tokens: Json = {}
    for record in _records(session, folder):
        match record:
            case {"payload": {"info": {"total_token_usage": dict(total)}}}:
                tokens = total
    return tokens


def recorded_model(session: str | None, folder: Path) -> str | None:
    latest = None
    for record in _records(session, folder):
        match record:
            case {"type": "turn_context", "payload": {"model": str(model)}}:
                latest = model
    return latest


def _records(session: str | None, folder: Path) -> Iterator[Json]:
    for path in folder.glob(f"*/*/*/rollout-*-{session}.jsonl"):
        if path.is_file() and path.resolve() == path:  # the agent could leave a pipe or a link
            with path.open("rb") as file:
                yield from map(event_in, file)
