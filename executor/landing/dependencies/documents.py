"""Look into parsed JSON or TOML that may have any shape."""

from collections.abc import Iterator
from typing import Any


def found_at(document: Any, places: str) -> Iterator[Any]:
    """Yield what stands at these dotted names, which spaces separate. A `*` is any key."""
    for place in places.split():
        found = [document]
        for key in place.split("."):
            tables = (it for it in found if isinstance(it, dict))
            found = [value for it in tables for name, value in it.items() if key in (name, "*")]
        yield from found


def tables_at(document: Any, places: str) -> Iterator[tuple[str, Any]]:
    """Yield the keys and values of the tables at these places."""
    return (
        it for each in found_at(document, places) if isinstance(each, dict) for it in each.items()
    )


def strings_at(document: Any, places: str) -> Iterator[str]:
    """Yield the strings of the lists at these places."""
    lists = (it for it in found_at(document, places) if isinstance(it, list))
    return (it for each in lists for it in each if isinstance(it, str))
