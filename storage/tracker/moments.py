"""Read a time as people type it: a date, an offset such as +2d, or words such as `next monday`."""

import re
from datetime import datetime, timedelta

_HOURS = {"minute": 1 / 60, "hour": 1, "h": 1, "day": 24, "d": 24, "week": 168, "w": 168}
_MONTHS = {"month": 1, "m": 1, "year": 12, "y": 12}  # as in Beads, `m` is not minutes
_WORDS = {"now": "0h", "today": "0h", "tomorrow": "+1d", "yesterday": "-1d"}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def read(spelled: str, now: datetime) -> datetime:
    """Return the time meant, or raise `ValueError` or `OverflowError`."""
    text = " ".join(spelled.lower().split())
    if clock := re.fullmatch(r"(.+) at (\d\d?)(?::(\d\d))? ?([ap]m)?", text):
        hour = int(clock[2]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[2])
        day = read(clock[1], now)
        return day.replace(hour=hour, minute=int(clock[3] or 0), second=0, microsecond=0)
    if offset := re.fullmatch(r"(?:in )?([+-]?\d+) ?([a-z]+?)s?( ago)?", _WORDS.get(text, text)):
        return _shifted(now, -int(offset[1]) if offset[3] else int(offset[1]), offset[2])
    which, _, name = text.rpartition(" ")
    sign = {"": 1, "next": 1, "last": -1}.get(which)
    if sign and name in _WEEKDAYS:
        days = sign * (_WEEKDAYS.index(name) - now.weekday()) % 7 or 7
        return _shifted(now, sign * days, "day")
    return _shifted(now, sign, name) if which and sign else datetime.fromisoformat(text.upper())


def _shifted(now: datetime, count: int, unit: str) -> datetime:
    if unit in _HOURS:
        return now + timedelta(hours=count * _HOURS[unit])
    if unit not in _MONTHS:
        raise ValueError(f"{unit!r} is not a unit of time")
    years, month = divmod(now.month - 1 + count * _MONTHS[unit], 12)
    return now.replace(year=now.year + years, month=month + 1, day=1) + timedelta(now.day - 1)
