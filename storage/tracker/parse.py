"""Parse values typed on the command line. A bad one is refused with the valid choices."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from storage import model, times
from storage.errors import InvalidInput
from storage.light_typing import TypeVar

Meaning = TypeVar("Meaning")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}


def words(values: Iterable[str] | None) -> list[str]:
    """Split the values of a flag that may be repeated and may hold commas."""
    parts = (part.strip() for value in values or () for part in value.split(","))
    return list(filter(None, parts))


def priority(spelled: str) -> int:
    try:
        return model.read_priority(spelled)
    except ValueError:
        raise InvalidInput(
            f"invalid priority {spelled!r}. Use 0 to 4, or P0 to P4; 0 is the most urgent."
        ) from None


def status(spelled: str) -> str:
    return choice("status", spelled, {name: name for name in model.STATUSES})


def choice(noun: str, spelled: str, meanings: Mapping[str, Meaning]) -> Meaning:
    if (word := model.keyword(spelled)) not in meanings:
        raise InvalidInput(f"invalid {noun} {spelled!r}. Use one of: {', '.join(meanings)}.")
    return meanings[word]


def moment(spelled: str) -> str:
    """Parse a time (local unless it names a zone) or an offset from now. Empty stays empty."""
    text = spelled.strip().lower().replace("tomorrow", "+1d")
    if not text:
        return ""
    try:
        if ahead := re.fullmatch(r"\+?(\d+)([hdw])", text):
            when = datetime.now() + timedelta(hours=int(ahead[1]) * _HOURS[ahead[2]])
        else:
            when = datetime.fromisoformat(text.upper())
        return times.format_utc(times.parse(when.astimezone().isoformat()))
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"invalid time {spelled!r}. Write it as 2026-01-31, 2026-01-31T18:00, tomorrow, "
            "+6h, +2d or +1w."
        ) from None
