"""Read the tokens of an unfinished Codex call from its session files, the only place with them."""

import os
from pathlib import Path

from executor.agents.stream import event_in
from storage.model import Json


def recorded_tokens(session: str | None) -> Json:
    """Return them in the form of `turn.completed`'s `usage`, or {} if none were recorded."""
    folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex", "sessions")
    tokens: Json = {}
    for path in folder.glob(f"*/*/*/rollout-*-{session}.jsonl"):
        with path.open("rb") as file:
            for line in file:
                match event_in(line):
                    case {"payload": {"info": {"total_token_usage": dict(total)}}}:
                        tokens = total
    return tokens
