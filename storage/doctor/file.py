"""Check and repair the issue file itself. This must work when the file cannot be imported."""

import os
from collections import Counter

from storage import files
from storage.codec import decode, encode, parse
from storage.doctor.findings import Finding
from storage.errors import UnreadableFile
from storage.jsonl import conflicts
from storage.jsonl.in_git import CONFLICTING, version_in_git
from storage.jsonl.reading import CONFLICT_MARKERS, numbered_lines, read_line
from storage.jsonl.records import ISSUE
from storage.jsonl.versions import format_version, read_version
from storage.session import Session
from storage.workspace import Workspace


def content_of(workspace: Workspace) -> bytes:
    return files.content_of(workspace.issue_file)


def examine(content: bytes, name: str) -> list[Finding]:
    markers, unreadable, damaged = [], [], []
    ids: Counter[str] = Counter()
    for number, line in numbered_lines(content, name):
        if line.startswith(CONFLICT_MARKERS):
            markers.append(f"line {number}")
            continue
        try:
            issue = read_line(line, name, number)
        except UnreadableFile as error:
            unreadable.append(str(error))
            continue
        if issue:
            ids[issue.id] += 1
            damaged += [issue.id] if _is_damaged(line) else []
    repeated = [issue_id for issue_id, count in ids.items() if count > 1 and not markers]
    return [
        Finding("conflict-markers", f"{name} has git conflict markers", markers, fatal=True),
        Finding("unreadable-lines", "Some lines cannot be read", unreadable, "", fatal=True),
        Finding("repeated-ids", "Some ids are repeated; the last line counts", repeated),
        Finding("damaged-lines", "The status and closed_at disagree", damaged),
    ]


def fix(session: Session) -> None:
    workspace = session.workspace
    name, stages = os.path.relpath(workspace.issue_file), _stages(workspace)
    with session.database.transaction(write=True):  # the lock that keeps exports out
        content = content_of(workspace)
        if not any(finding.subjects for finding in examine(content, name)):
            return
        resolved = conflicts.resolve(content, name, stages)
        version = read_version(numbered_lines(resolved, name), name)
        for key, line in version.items():
            if key[0] == ISSUE and _is_damaged(line):
                version[key] = encode(decode(line))
        files.replace_atomically(workspace.issue_file, format_version(version, content))


def _is_damaged(line: str) -> bool:
    written = {name.lower() for name, value in parse(line).items() if value}
    return ("closed_at" in written) != ("closed_at" in decode(line).fields)


def _stages(workspace: Workspace) -> list[bytes]:
    """Return base, ours and theirs, while git counts the file as in conflict."""
    stages = [version_in_git(workspace, stage) for stage in CONFLICTING]
    return stages if any(stages) else []
