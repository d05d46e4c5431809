"""Find the issue that a summary names as the original, when the report's own field is empty."""

import re

from executor.discovery.decision import was_rejected
from storage.database import Connection
from storage.model import CLOSED, Issue
from storage.tracker import lookup

_ID = r"[`'\"(#]*(\w[\w.-]*-[\w.]*\w)"
_FILLER = r"(?:(?:the|issue|bug|task|fix|work|change|commit|landing|for|of|on) ){0,4}"
_SETTLED = r"(?:fixed|done|settled|resolved|implemented|covered|handled|addressed|landed)"
_SAME = re.compile(
    rf"\b(?:dup(?:licate|e)?(?: of|s|:)|same (?:\w+ )?as) {_FILLER}{_ID}", re.IGNORECASE
)
_SETTLED_BY = re.compile(
    rf"\b{_SETTLED} (?:already )?(?:by|in|under|with|as part of) {_FILLER}{_ID}"
    rf"|(?<![\w.-]){_ID}\W* (?:has )?(?:already )?{_SETTLED} (?:this|it)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:not|never|unlike|no dup\w*|part(?:ly|ially)|may|might|maybe|perhaps|possibl\w+)\b"
    r"|n\Wt\b",
    re.IGNORECASE,
)
MAX_SUMMARY = 2000


def named_as_original(db: Connection, summary: str, own_id: str) -> Issue | None:
    """Return the one issue that the summary plainly says is the same, or has settled this one.

    A mere mention does not count: "unlike shop-12, this needs no change" names no original.
    """
    clauses = re.split(r"[.,;]\s|\n", summary[:MAX_SUMMARY])
    plain = "\n".join(clause for clause in clauses if not _DOUBT.search(clause))
    same = lookup.find_all(db, _SAME.findall(plain))
    settling = lookup.find_all(db, map("".join, _SETTLED_BY.findall(plain))).values()
    named = same | {it.id: it for it in settling if it.status == CLOSED and not was_rejected(it)}
    named.pop(own_id, None)
    return named.popitem()[1] if len(named) == 1 else None
