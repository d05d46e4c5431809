"""Parse values typed on the command line. A bad one is refused with the valid choices."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from storage import model, times
from storage.errors import InvalidInput
from storage.light_typing import TypeVar

Meaning = TypeVar("Meaning")
_OTHER_NAMES = {
    "feature": ("enhancement", "feat"),
    "decision": ("dec", "adr"),
    "spike": ("investigation", "timebox"),
    "story": ("user-story", "user_story"),
    "milestone": ("ms",),
    "merge-request": ("mr",),
    "molecule": ("mol",),
}


def words(values: Iterable[str] | None) -> list[str]:
    """Split the values of a flag that may be repeated and may hold commas."""
    parts = (part.strip() for value in values or () for part in value.split(","))
    return list(filter(None, parts))


def types(values: Iterable[str] | None) -> list[str]:
    """Return the types that a filter names. A short form also stands for itself, as files may."""
    typed = [model.keyword(word) for word in words(values)]
    return [*typed, *(name for name, others in _OTHER_NAMES.items() if set(others) & set(typed))]


def priority(spelled: str) -> int:
    try:
        return model.read_priority(spelled)
    except ValueError:
        raise InvalidInput(
            f"invalid priority {spelled!r}. Use 0 to 4, or P0 to P4; 0 is the most urgent."
        ) from None


def issue_type(spelled: str) -> str:
    word = model.keyword(spelled)
    return next((kind for kind, names in _OTHER_NAMES.items() if word in names), word)


def choice(noun: str, spelled: str, meanings: Mapping[str, Meaning]) -> Meaning:
    if (word := model.keyword(spelled)) not in meanings:
        raise InvalidInput(f"invalid {noun} {spelled!r}. Use one of: {', '.join(meanings)}.")
    return meanings[word]


def moment(spelled: str) -> str:
    """Parse a time (local unless it names a zone) or an offset from now. Empty stays empty."""
    if not spelled.strip():
        return ""
    from storage.tracker import moments  # most commands are given no time

    try:
        when = moments.read(spelled, datetime.now())
        return times.format_utc(times.parse(when.astimezone().isoformat()))
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"invalid time {spelled!r}. Write it as 2026-01-31, 2026-01-31T18:00, tomorrow, "
            "next monday, +6h, +2d or +1w."
        ) from None
