"""Agent programs print one JSON event a line, and now and then a line that is not one."""

import json

from storage.model import Json


def event_in(line: bytes) -> Json:
    """The line's event, or an empty one. The line itself stays in the log."""
    try:
        event = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}
