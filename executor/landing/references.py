"""Link a commit to its issue on a forge, and keep an agent's words from closing any other."""

import re

from storage.model import Issue

FIXES, REFS = "Fixes", "Refs"
# Any one word, but for vc's own keys, such as `vc:flaky:test`, which mean nothing elsewhere.
EXTERNAL = re.compile(r"(?!vc:)\S+")
_CLOSES = r"(?:(?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|(?:implement|reopen)(?:s|ed|ing)?)"
_ISSUE = r"(?:[\w./-]*[#!]\d+|gh-\d+|https?://\S+/(?:issues|pulls?)/\d+)"
CLOSING = re.compile(rf"(?i)\b({_CLOSES}:?\s+(?:issues?\s+)?)({_ISSUE})")
# A sentence or a line that does nothing but close an issue, or sign in somebody's name.
FOOTER = re.compile(
    rf"(?im)(?:^|(?<=\.) +){_CLOSES}:? +{_ISSUE}(?:\.|$)|^(?:[\w-]+-by|Vc-\w+): .*$"
)
CODE_OR_MENTION = re.compile(r"`[^`]*`|(?<![\w/`])(@\w(?:[\w./-]*\w)?)")


def link_to(issue: Issue, *, closes: bool) -> str:
    """Return the line that names the issue's `external_ref`, or "" if it has none to name."""
    ref = re.sub(r"(?<=://)[^/]*@", "", issue.text("external_ref").strip())  # a password
    ref = f"#{ref}" if ref.isdecimal() else ref
    return f"{FIXES if closes else REFS} {ref}" if EXTERNAL.fullmatch(ref) else ""


def left_open(message: str, issue: Issue) -> str:
    """Return the message with a link that does not close the issue."""
    closing, other = (link_to(issue, closes=closes) for closes in (True, False))
    return message.replace(f"\n\n{closing}\n", f"\n\n{other}\n") if closing else message


def without_footers(text: str) -> str:
    return FOOTER.sub("", text)


def defused(text: str) -> str:
    """Put backticks around what would close an issue, or notify whoever is called `@property`."""
    text = CLOSING.sub(r"\1`\2`", text)
    return CODE_OR_MENTION.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], text)
