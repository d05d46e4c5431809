"""A commit's changes, laid out for reading: renames are joined, and long files come on request."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from executor.errors import UsageError
from executor.project.store import Store
from executor.reports import diff_lines
from executor.reports.diff import KINDS, as_text, judged_files, known_gates, patch
from storage.git import Git
from storage.model import Json

FILES_AT_FIRST = 40
CHANGED_LINES_AT_FIRST = 1_500
MOST_LINES = 10_000  # of one file
WHOLE_FILE = 2_000  # unchanged lines around a change, for the reader to unfold
LONGEST_LINE = 5_000
_STATUSES = {"A": "added", "D": "deleted", "R": "renamed"}


class Entry(NamedTuple):
    names: list[str]  # the old one first, if it was renamed
    status: str
    modes: list[str]
    added: int | None  # None for a binary file
    removed: int | None

    @property
    def size(self) -> int:
        return (self.added or 0) + (self.removed or 0)


def changes(project: Store, commit: str, path: str | None = None) -> Json:
    """Return the files, or only the one at `path`. `lines` is None where it must be asked for."""
    if None in project.git.resolve_each(commit, f"{commit}^"):
        raise UsageError(f"This clone has no commit {commit} with a parent. Try `git fetch`.")
    judged = {it["path"]: it for it in judged_files(project, commit, known_gates(project))}
    entries = [it for it in _entries(project.git, commit) if path in (None, as_text(it.names[-1]))]
    files = [(entry, _describe(entry, [judged[it] for it in entry.names])) for entry in entries]
    files.sort(key=lambda it: KINDS.index(it[1]["kind"]))
    room = CHANGED_LINES_AT_FIRST
    for at, (entry, file) in enumerate(files):
        if entry.size and (path or (at < FILES_AT_FIRST and entry.size <= room)):
            room -= entry.size
            file |= _lines(project.git, commit, entry)
    return {"commit": commit, "files": [file for _, file in files]}


def _entries(git: Git, commit: str) -> Iterator[Entry]:
    raw, counts = (
        iter(git.entries("diff-tree", "-r", "-M", form, f"{commit}^", commit))
        for form in ("--raw", "--numstat")
    )
    for header in raw:
        old_mode, new_mode, _, _, letter = header.removeprefix(":").split(" ")
        status = _STATUSES.get(letter[0], "changed")
        names = list(islice(raw, 2 if status == "renamed" else 1))
        count, *_ = islice(counts, 3 if status == "renamed" else 1)
        added, removed = (None if it == "-" else int(it) for it in count.split("\t")[:2])
        yield Entry(names, status, [old_mode, new_mode], added, removed)


def _describe(entry: Entry, judged: list[Json]) -> Json:
    is_new_mode = len({*entry.modes, "000000"}) > 2
    return {
        "path": as_text(entry.names[-1]),
        "old_path": as_text(entry.names[0]) if entry.status == "renamed" else None,
        "status": entry.status,
        "modes": entry.modes if is_new_mode else None,
        "binary": entry.added is None,
        "added": entry.added,
        "removed": entry.removed,
        "kind": min((it["kind"] for it in judged), key=KINDS.index),
        "notes": [note for it in judged for note in it["notes"]],
        "lines": None if entry.size else [],
        "cut": False,
    }


def _lines(git: Git, commit: str, entry: Entry) -> Json:
    for context in (WHOLE_FILE, 3):
        text = as_text(patch(git, commit, entry.names, "-M", f"-U{context}"))
        lines = list(islice(diff_lines.parse(text), MOST_LINES + 1))
        if len(lines) <= entry.size + WHOLE_FILE and len(lines) <= MOST_LINES:
            break
    kept = [it._replace(text=it.text[:LONGEST_LINE]) for it in lines[:MOST_LINES]]
    return {"lines": diff_lines.with_colours(entry.names[-1], kept), "cut": kept != lines}
