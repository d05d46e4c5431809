"""The fields that the forge owns: an issue's title, description, priority and type."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

from executor.forge.model import ForgeIssue
from executor.forge.text import visible
from storage.database import Connection
from storage.ledger.forge.mirrors import Mirror
from storage.model import DEFAULT_PRIORITY, MAX_TITLE_BYTES, Json
from storage.terminal import one_line
from storage.tracker import changes

T = TypeVar("T")
TEXT = "text"  # among a mirror's digests, that of the title and body as they were written
DEFAULTS: Json = {"description": "", "priority": DEFAULT_PRIORITY, "issue_type": "task"}
# Patterns for a label's words, as in `P1`, `Priority/High` or `type: bug`. The first match wins.
PRIORITIES = {
    0: r"p?0|critical|urgent|highest|blocker",
    1: r"p?1|high|important",
    2: r"p?2|medium|normal",
    3: r"p?3|low",
    4: r"p?4|lowest|backlog",
}
PRIORITY_LABEL = r"(?:priority|prio|pri|p) ?(?:{0})\b.*|(?:{0}) priority|(?=critical|urgent)(?:{0})"
TYPE_LABEL = r"(?:(?:type|kind|category|[tc]) )?(?:{0})"
TYPES = {
    "epic": "epic",
    "bug": "bug|defect|regression",
    "feature": "feature|feature request|enhancement",
    "docs": "docs|documentation",
    "chore": "chore|maintenance|cleanup",
}


def digest(*values: object) -> str:
    return hashlib.blake2b(ascii(values).encode(), digest_size=12).hexdigest()


def text_digest(remote: ForgeIssue) -> str:
    return digest(remote.title, remote.body)


def fields_of(remote: ForgeIssue) -> Json:
    # A title is not Markdown, so `List<T>` shows there. In a block of code it shows too.
    title = visible(f"    {one_line(remote.title)}").encode()[:MAX_TITLE_BYTES]
    priority = _first(PRIORITIES, PRIORITY_LABEL, remote.labels)
    kind = _first(TYPES, TYPE_LABEL, [remote.type, *remote.labels])
    found = {"description": visible(remote.body), "priority": priority, "issue_type": kind}
    named = {"title": title.decode(errors="ignore") or f"Issue {remote.number}"}
    return named | DEFAULTS | {name: it for name, it in found.items() if it is not None}


def take(db: Connection, mirror: Mirror, remote: ForgeIssue, *, is_our_copy: bool) -> Mirror:
    """Copy each field that has changed on the forge. Until it does, a local edit of it stands.

    `is_our_copy` says that the forge's issue was filed from the local one.
    """
    wanted, issue = fields_of(remote), mirror.issue
    digests = {name: digest(value) for name, value in wanted.items()}
    unset = digests if is_our_copy else {name: digest(it) for name, it in DEFAULTS.items()}
    before = {**unset, **mirror.digests}
    changed = {name: wanted[name] for name in wanted if digests[name] != before.get(name)}
    local = issue.text("description")
    is_written_here = local and digest(local) not in (before["description"], digests["description"])
    if "description" in changed and is_written_here:
        kept = f"Its description here, until the forge's replaced it:\n\n{local}"
        changed["notes"] = f"{issue.text('notes')}\n\n{kept}".strip()
    digests[TEXT] = text_digest(remote)
    return mirror._replace(issue=changes.edit(db, issue, **changed), digests=digests)


def _first(meanings: Mapping[T, str], form: str, labels: Iterable[str]) -> T | None:
    names = [" ".join(re.findall(r"[a-z\d]+", label.lower())) for label in labels]
    for meaning, words in meanings.items():
        if any(re.fullmatch(form.format(words), name) for name in names):
            return meaning
    return None
