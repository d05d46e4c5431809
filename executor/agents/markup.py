"""The Markdown that prompts are written in."""

import re
from collections.abc import Iterable

CUT = "[Cut here.]"


def section(title: str, parts: Iterable[str], level: int = 1) -> str:
    """Return a Markdown section, or "" if it would be empty."""
    body = paragraphs(*parts)
    return body and f"{'#' * level} {title}\n\n{body}"


def paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items if item)


def quoted(text: str) -> str:
    """Fence somebody else's text, so that it cannot pose as a part of the prompt.

    The fence is longer than any inside the text, which therefore cannot close it.
    """
    if not text.strip():
        return ""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return "\n".join([fence, text.strip("\n"), fence])


def captioned(caption: str, text: str) -> str:
    """Quote the text under a line that says what it is. With no text, return ""."""
    return (block := quoted(text)) and f"{caption}\n{block}"


def shortened(text: str, size: int, note: str = CUT) -> str:
    """Keep the first `size` characters, and say so if there were more."""
    return text if len(text) <= size else f"{text[:size]}\n{note}"
