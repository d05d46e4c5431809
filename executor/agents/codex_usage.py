"""The tokens of a Codex session whose turn did not complete, which only its own files hold."""

import os
from pathlib import Path

from executor.agents.stream import event_in
from storage.model import Json


def recorded_tokens(session: str | None) -> Json:
    """In the form of the `usage` of `turn.completed`. Empty if Codex has recorded none."""
    folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "sessions")
    tokens: Json = {}
    for path in folder.glob(f"*/*/*/rollout-*-{session}.jsonl"):
        with path.open("rb") as file:
            for line in file:
                match event_in(line):
                    case {"payload": {"info": {"total_token_usage": dict(total)}}}:
                        tokens = total
    return tokens
