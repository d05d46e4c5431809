"""Facts that agents keep for later, as lines of the issue file.

The database holds a memory only until it is committed, so that discarding the file loses none.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO
from itertools import count

from storage.codec import encode
from storage.database import Connection
from storage.errors import InvalidInput
from storage.files import content_of, replace_atomically
from storage.jsonl.in_git import History
from storage.jsonl.reading import raw_lines
from storage.model import Issue, fold, title_key
from storage.session import Session
from storage.tracker import metadata
from storage.workspace import Workspace

KEY_WORDS = 8
KEY_LENGTH = 60
UNCOMMITTED = "uncommitted_memories"
SEARCHED_LENGTH = 10_000  # of a line, which git is given as an argument
Memories = dict[str, str]
_Edits = dict[str, list[str | None]]  # by key: the values that we replaced, then ours


def recall(session: Session, text: str = "") -> Memories:
    """Return the memories whose key or value contains the text, ignoring case."""
    workspace = session.workspace
    with session.reading() as db:
        in_file = _memories_at(workspace, workspace.fingerprint())
        known = sorted(_with_edits(in_file, _uncommitted(db, session)).items())
    return {key: value for key, value in known if fold(text) in fold(f"{key}\n{value}")}


def remember(session: Session, value: str, key: str = "") -> str:
    """Store a memory and return its key. Only an explicit key replaces another memory."""
    if not value.strip():
        raise InvalidInput("There is nothing to remember. Give some text.")
    with _editing(session) as known:
        key = key.strip() or _free_key(value, known)
        known[key] = value
    return key


def forget(session: Session, key: str) -> str:
    with _editing(session) as known:
        if key not in known:
            raise InvalidInput(f"No memory has the key {key!r}. See `bd memories`.")
        return known.pop(key)


def restore(session: Session) -> None:
    """Write back the memories that were discarded with the file before any commit had them."""
    with _editing(session):
        pass


@contextmanager
def _editing(session: Session) -> Iterator[Memories]:
    workspace = session.workspace
    if workspace.git_is_midway():
        raise InvalidInput("Memories cannot change during a merge or a rebase. Finish that first.")
    with session.writing() as db:
        content = content_of(workspace.issue_file)
        before, edits = _memories_in(BytesIO(content)), _uncommitted(db, session)
        known = _with_edits(before, edits)
        after = dict(known)
        yield after
        for key, value in after.items() - known.items():
            edits.setdefault(key, [known.get(key)]).append(value)
        kept = {key: values for key, values in edits.items() if values[-1] == after.get(key)}
        metadata.put(db, session.own_key(UNCOMMITTED), json.dumps(kept))
        if after != before:
            changed = {key for key, _ in before.items() ^ after.items()}
            replace_atomically(workspace.issue_file, _rewritten(content, changed, after))


def _uncommitted(db: Connection, session: Session) -> _Edits:
    edits: _Edits = json.loads(metadata.get(db, session.own_key(UNCOMMITTED)) or "{}")
    history = History(session.workspace)
    return {
        key: values
        for key, values in edits.items()
        if not history.has_ever_held(_line(key, str(values[-1])).decode()[:SEARCHED_LENGTH])
    }


def _with_edits(in_file: Memories, edits: _Edits) -> Memories:
    """Reapply our uncommitted edits. A value that we never had is someone else's, and stays."""
    gone_back = (key for key, values in edits.items() if in_file.get(key) in (None, *values))
    return in_file | {key: str(edits[key][-1]) for key in gone_back}


def _rewritten(content: bytes, changed: set[str], memories: Memories) -> bytes:
    """Rewrite the changed memories at the end of the file. Every other line keeps its bytes."""
    mark, lines, ending = raw_lines(content)
    kept = [line for line in lines if changed.isdisjoint(_memory_on(line))]
    new = [_line(key, memories[key]) + ending for key in sorted(changed & memories.keys())]
    return mark + b"".join(line + b"\n" for line in (*kept, *new))


def _line(key: str, value: str) -> bytes:
    return encode(Issue({"_type": "memory", "key": key, "value": value})).encode()


@lru_cache(maxsize=1)
def _memories_at(workspace: Workspace, _fingerprint: str) -> Memories:
    """Read the file once for each change to it, since every prompt asks for the memories."""
    with workspace.open_issue_file() as (file, _):
        return _memories_in(file)


def _memories_in(lines: Iterable[bytes]) -> Memories:
    return {key: value for line in lines for key, value in _memory_on(line).items()}


def _memory_on(line: bytes) -> Memories:
    fields = json.loads(line) if b'"memory"' in line else {}
    if fields.get("_type") != "memory":
        return {}
    return {str(fields.get("key", "")): str(fields.get("value", ""))}


def _free_key(value: str, known: Memories) -> str:
    stem = "-".join(title_key(value).split()[:KEY_WORDS])[:KEY_LENGTH].strip("-") or "memory"
    keys = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(key for key in keys if known.get(key, value) == value)
