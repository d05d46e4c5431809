"""The `Issue` class, and the statuses, types and link types that describe one."""

import re

from storage import times
from storage.light_typing import Any

Json = dict[str, Any]

OPEN = "open"
IN_PROGRESS = "in_progress"
BLOCKED = "blocked"
DEFERRED = "deferred"
CLOSED = "closed"
PINNED = "pinned"
TOMBSTONE = "tombstone"
STATUSES = (OPEN, IN_PROGRESS, BLOCKED, DEFERRED, CLOSED, PINNED, "hooked")

EPIC = "epic"
WORK_TYPES = ("bug", "feature", "task", EPIC, "chore", "decision", "spike", "story", "milestone")
PLUMBING_TYPES = ("merge-request", "gate", "molecule", "message", "agent", "role", "rig")
TYPES = (*WORK_TYPES, "docs", "question", "event", *PLUMBING_TYPES)

BLOCKS = "blocks"
PARENT_CHILD = "parent-child"
RELATED = "related"
DUPLICATES = "duplicates"
DISCOVERED_FROM = "discovered-from"

DEFAULT_PRIORITY = 2
MAX_TITLE_BYTES = 500
TEXT_FIELDS = ("title", "description", "design", "acceptance_criteria", "notes")

# Together these are an issue's state, so they change and merge as one.
STATUS_FIELDS = (
    "status",
    "closed_at",
    "close_reason",
    "closed_by_session",
    "deleted_at",
    "deleted_by",
    "delete_reason",
    "original_type",
)
# For `bytes.translate`: letters in lower case, digits, and a space for all else.
_ASCII_KEY = bytes(it if chr(it).isalnum() else ord(" ") for it in range(128)).lower().ljust(256)


class Issue:
    """The fields of one line of the file, unknown ones included. Never changed in place.

    Not a dataclass: importing that module would add a third to the start-up of `bd`.
    """

    __slots__ = ("fields",)

    def __init__(self, fields: Json) -> None:
        self.fields = fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Issue) and self.fields == other.fields

    def __repr__(self) -> str:
        return f"Issue({self.fields!r})"

    def changed(self, **changes: Any) -> "Issue":
        """Return a copy with these fields set. Empty fields are left out, as in Beads."""
        fields = self.fields | changes
        for name, value in changes.items():
            if value in (None, "", []):
                del fields[name]
        return Issue(fields)

    def text(self, name: str) -> str:
        return str(self.fields.get(name) or "")

    def time(self, name: str) -> int | None:
        return times.parse(text) if (text := self.fields.get(name)) else None

    @property
    def id(self) -> str:
        return self.text("id")

    @property
    def title(self) -> str:
        return self.text("title")

    @property
    def status(self) -> str:
        return self.text("status")

    @property
    def type(self) -> str:
        return self.text("issue_type")

    @property
    def assignee(self) -> str:
        return self.text("assignee")

    @property
    def priority(self) -> int:
        return int(self.fields["priority"])

    @property
    def created_at(self) -> int:
        return times.parse(self.fields["created_at"])

    @property
    def updated_at(self) -> int:
        return times.parse(self.fields["updated_at"])

    @property
    def labels(self) -> list[str]:
        return list(self.fields.get("labels", ()))

    @property
    def dependencies(self) -> list[Json]:
        return list(self.fields.get("dependencies", ()))

    @property
    def comments(self) -> list[Json]:
        return list(self.fields.get("comments", ()))

    def depends_on(self, kind: str) -> list[str]:
        return [edge["depends_on_id"] for edge in self.dependencies if edge["type"] == kind]


def title_key(title: str) -> str:
    """Normalise a title, so that case, spacing and punctuation make no difference."""
    if title.isascii():  # the same, five times as fast
        return b" ".join(title.encode().translate(_ASCII_KEY).split()).decode() or title
    return " ".join(re.findall(r"[^\W_]+", title.casefold())) or title


def fold(text: str) -> str:
    """Normalise text for matching, so that case makes no difference in any script.

    Turkish pairs its dotted and dotless i unlike other languages, so all four count as one.
    """
    if text.isascii():
        return text.lower()
    from unicodedata import normalize  # most commands never need it

    folded = normalize("NFD", text).casefold().replace("\u0131", "i").replace("i\u0307", "i")
    return normalize("NFC", folded)


def keyword(spelled: str) -> str:
    """Normalise a typed status or type: `In Progress` becomes `in_progress`."""
    word = spelled.strip().lower()
    return IN_PROGRESS if word in ("in progress", "in-progress") else word


def read_priority(spelled: object) -> int:
    digit = str(spelled).strip().upper().removeprefix("P").removesuffix(".0")
    if digit not in ("0", "1", "2", "3", "4"):
        raise ValueError(f"the priority {spelled!r} is not one of 0 to 4, or P0 to P4")
    return int(digit)
