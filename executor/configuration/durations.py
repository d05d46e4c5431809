"""Durations as people write them: `90s`, `20m`, `8h`."""

import re

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_PART = r"(\d+(?:\.\d+)?)\s*(ms|[dhms])\s*"


def parse_duration(spelled: object) -> float:
    """Return the duration in seconds. A bare number is refused, since it could mean minutes."""
    text = str(spelled).strip().lower()
    if not re.fullmatch(f"(?:{_PART})+", text):
        raise ValueError(f"{spelled!r} is not a duration such as 90s, 20m or 8h")
    return sum(float(amount) * UNITS[unit] for amount, unit in re.findall(_PART, text))


def format_duration(seconds: float) -> str:
    if seconds < 10:
        return f"{round(seconds, 1):g}s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = [(hours, "h"), (minutes, "m")] if hours else [(minutes, "m"), (rest, "s")]
    return "".join(f"{amount}{unit}" for amount, unit in parts if amount)
