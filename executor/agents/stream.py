"""An agent's output: one JSON event a line, and the activity that each agent's parser finds in it.

A live call and `vc tail` use the same parser, so a program's format is described once.
"""

import json
from typing import NamedTuple

from storage.model import Json


class Message(NamedTuple):
    text: str
    may_be_answer: bool = False  # then the text may be the answer's JSON


class Chunk(NamedTuple):
    """A part of a message, which may be a few letters."""

    text: str
    message_id: str | None


class Thought(NamedTuple):
    """Output of the model that is neither a message nor an action."""


class Action(NamedTuple):
    tool: str
    subject: str
    given: Json | None = None  # the tool's whole input


class Retry(NamedTuple):
    error: object


class Error(NamedTuple):
    message: str


Activity = Message | Chunk | Thought | Action | Retry | Error


def event_in(line: bytes) -> Json:
    """Return the line's event, or an empty one if it is not a JSON object. The log keeps it."""
    try:
        event = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}
